#include <gmock/gmock.h>

#include "io/file.h"
#include "load/loader.h"
#include "tui/state.h"

namespace proflens {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

BrowsedProfile browsed_stacks(std::string_view folded) {
  const ScratchCopy file(folded);
  Diagnostics diagnostics;
  const AnyProfile data = Loader({}, diagnostics).load(file.path(), {});
  return {std::make_shared<PathProfile>(path_profile(std::get<Profile>(data), 1))};
}

class BrowserTest : public testing::Test {
 protected:
  void type(std::string_view keys) {
    for (const char key : keys) update(state, static_cast<Key>(key));
  }
  // The cursor's line or box is in braces.
  std::string screen() const {
    std::string text;
    for (const ScreenLine& line : render(state)) {
      const bool is_chosen = !line.empty() && line[0].style == CellStyle::chosen;
      text += is_chosen ? "{" : "";
      for (const ScreenSpan& span : line) text += span.text;
      text += is_chosen ? "}\n" : "\n";
    }
    return text;
  }

  BrowserState state{browsed_stacks("main;parse;lex 50\nmain;emit 30\nworker 20\n"),
                     {.is_live = true},
                     {.rows = 24, .columns = 100}};
  const BrowsedProfile later = browsed_stacks("main;parse;lex 10\nmain;emit 80\nadded 10\n");
};

TEST_F(BrowserTest, ControlCQuitsFromEveryScreen) {
  for (const std::string_view keys : {"", "?", "/ma", "f", "a", "aqq"}) {
    state = BrowserState(later, {}, state.size);
    type(keys);
    EXPECT_FALSE(state.has_quit) << keys;
    update(state, Key::quit);
    EXPECT_TRUE(state.has_quit) << keys;
  }
}

TEST_F(BrowserTest, TheScreenFollowsTheTerminalsSize) {
  EXPECT_EQ(render(state).size(), 24U);
  type("G");
  update(state, ScreenSize{.rows = 5, .columns = 40});
  EXPECT_EQ(render(state).size(), 5U);
  EXPECT_THAT(screen(), ContainsRegex("20.00%  worker}"));
}

TEST_F(BrowserTest, KeysWaitForTheCodeThatWasAskedFor) {
  type("as");
  EXPECT_EQ(state.paths().function_keys[state.wanted_code.value()].name, "main");
  EXPECT_THAT(screen(), HasSubstr("Reading the code"));
  update(state, AnnotatedCode{.source = {{true, "7", "return 0;", 1}},
                              .instructions = {{false, "1040", "ret", 1}}});
  EXPECT_THAT(screen(), HasSubstr("return 0;"));
}

TEST_F(BrowserTest, ANewerProfileKeepsOpenTreesAndTheCursor) {
  type("+j+j");
  EXPECT_THAT(screen(), ContainsRegex("50.00%  lex *}"));
  update(state, later);
  EXPECT_THAT(screen(), ContainsRegex("main\n.*80.00%  emit.*10.00%  parse.*10.00%  lex *}"));
}

TEST_F(BrowserTest, ANewerProfileKeepsTheFlameGraphsZoom) {
  type("fjj\nj");
  update(state, later);
  EXPECT_THAT(screen(), ContainsRegex("10.00%  10  lex *\n.parse\n..lex}"));
  type("-");
  EXPECT_THAT(screen(), HasSubstr("|added"));
}

TEST_F(BrowserTest, ANewerProfileWaitsWhilePausedOrBehindAnOverlay) {
  type("p");
  update(state, later);
  EXPECT_THAT(screen(), testing::AllOf(HasSubstr("paused"), Not(HasSubstr("added"))));
  type("p?");
  update(state, browsed_stacks("newest 1\n"));
  EXPECT_THAT(screen(), HasSubstr("this help"));
  type("q");
  EXPECT_THAT(screen(), HasSubstr("newest"));
}

}  // namespace
}  // namespace proflens
