#include "model/function_label.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "query/pattern.h"

namespace proflens {
namespace {

std::string label_with_bars(std::string_view name) {
  const auto [scopes, own, place] = function_label(name);
  std::string text;
  for (const std::string& scope : scopes) text += scope + '|';
  return text + "«" + own + "»" + place;
}

TEST(FunctionLabel, FindsTheOwnNameInEachLanguage) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"std::vector<a::b>::at(long) const", "std::|vector::|«at»"},
      {"(anonymous namespace)::Bar::~Bar()", "(anonymous namespace)::|Bar::|«~Bar»"},
      {"ns::run(int)::{lambda(char)#1}::operator()(char) const",
       "ns::|«run::{lambda#1}::operator()»"},
      {"ns::Less<int>::operator()", "ns::|«Less::operator()»"},
      {"Path::operator/(Path const&)", "Path::|«operator/»"},
      {"Key::operator std::string() const", "Key::|«operator std::string»"},
      {"ns::f(int) [clone .cold]", "ns::|«f» [clone .cold]"},
      {"finish_task_switch.isra.0", "«finish_task_switch.isra.0»"},
      {"memcpy@GLIBC_2.2.5", "«memcpy@GLIBC_2.2.5»"},
      {"[libc.so.6]", "«[libc.so.6]»"},
      {"<std::sys::unix::Thread>::new::thread_start", "<Thread>::|new::|«thread_start»"},
      {"<alloc::vec::Vec<T> as core::ops::Drop>::drop", "<Vec as Drop>::|«drop»"},
      {"std::rt::start::{{closure}}::h0123456789abcdef",
       "std::|rt::|«start::{{closure}}::h0123456789abcdef»"},
      {"void java.util.Map.put(java.lang.Object)", "java.|util.|Map.|«put»"},
      {"java/lang/Thread.<init>_[j]", "java/|lang/|«Thread.<init>_[j]»"},
      {"org/app/Script:.put_[j]", "org/|app/|Script:.|«put_[j]»"},
      {"example.org/net/http.(*Server).Serve.func1",
       "example.org/|net/|http.|(*Server).|«Serve.func1»"},
      {"JS:*scan /usr/lib/tsc.js:12:3", "JS:|«*scan» tsc.js:12:3"},
      {"JS:* /usr/lib/tsc.js:12:3", "JS:|«* tsc.js:12:3»"},
      {"work (app/jobs.py:12)", "«work» (jobs.py:12)"},
      {"py::work:/app/jobs.py", "py::|«work»:jobs.py"}};
  for (const auto& [name, expected] : cases) EXPECT_EQ(label_with_bars(name), expected);
}

TEST(FunctionLabel, ThePlaceGivesWayFirstAndTheOwnNameLast) {
  const FunctionLabel label{{"a::", "bé::"}, "größe", " x.js"};
  const std::vector<std::pair<size_t, std::string>> cases{{17, "a::bé::größe x.js"},
                                                          {16, "a::bé::größe"},
                                                          {11, "bé::größe"},
                                                          {5, "größe"},
                                                          {4, "grö…"},
                                                          {2, ""}};
  for (const auto& [room, expected] : cases) EXPECT_EQ(label.fitted(room), expected);
}

TEST(FunctionLabel, AnyNameFitsAndFindsItself) {
  EXPECT_TRUE(rc::check([] {
    const auto letter = rc::gen::elementOf(std::string("aB1:<>()[]{} ./*+\\^"));
    const std::string name = *rc::gen::container<std::string>(letter);
    const FunctionLabel label = function_label(name);
    const size_t room = *rc::gen::inRange<size_t>(0, 20);
    RC_ASSERT(label.fitted(room).size() <= room + 2);  // "…" has three bytes
    for (const std::string& shown : {name, label.text(), label.own}) {
      RC_ASSERT(SearchPattern(shown).found_in(name));
    }
  }));
}

TEST(SearchPattern, OnlyACapitalOutsideAnEscapeMakesCaseCount) {
  EXPECT_TRUE(SearchPattern("load\\S+").found_in("LoadIC"));
  EXPECT_TRUE(SearchPattern("\\p{L}oad\\x49c").found_in("LoadIC"));
  EXPECT_FALSE(SearchPattern("Loadic").found_in("LoadIC"));
}

TEST(SearchPattern, ANameInBracketsIsNoSetOfLetters) {
  for (const char* name : {"[postgres+0x1a30]", "[unknown]", "[a.out]"}) {
    EXPECT_TRUE(SearchPattern(name).found_in(name));
    EXPECT_FALSE(SearchPattern(name).found_in("[postgres+0x2b00]"));
  }
  EXPECT_TRUE(SearchPattern("[2-3]").found_in("f2"));
  EXPECT_TRUE(SearchPattern("[fm][a2]").found_in("main"));
}

TEST(SearchPattern, SaysWhyItIsNoExpression) {
  EXPECT_EQ(SearchPattern("(Load|Store)").problem(), "");
  EXPECT_NE(SearchPattern("(Load|Store").problem().find("missing )"), std::string::npos);
  EXPECT_FALSE(SearchPattern("(Load|Store").found_in("Load"));
}

}  // namespace
}  // namespace proflens
