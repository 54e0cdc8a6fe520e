#include "base/text.h"

#include <gtest/gtest.h>

#include "io/line_reader.h"
#include "support/files.h"

namespace proflens {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  Input input = input_of(text);
  LineReader reader(input);
  std::vector<std::string> lines;
  while (const auto line = reader.next()) lines.emplace_back(*line);
  return lines;
}

TEST(Text, RepairKeepsEveryGoodByte) {
  EXPECT_EQ(as_utf8("caf\u00e9"), "caf\u00e9");
  EXPECT_EQ(as_utf8("\xe9t\xe9"), "\ufffdt\ufffd");          // Latin-1
  EXPECT_EQ(as_utf8("\xe2\x82 \xe2\x82"), "\ufffd \ufffd");  // a euro sign, cut short
  EXPECT_EQ(as_utf8("\xc3\xc3\xa9\x80"), "\ufffd\u00e9\ufffd");
}

TEST(Text, PrintableDefusesEscapeSequences) {
  EXPECT_EQ(printable("a\x1b[2Jb\xc2\x9b"), "a\\x1b[2Jb\\x9b");
  EXPECT_EQ(printable("naïve<int>"), "naïve<int>");
}

TEST(Text, IntegersMustFillTheText) {
  EXPECT_EQ(parse_integer<int>("-12"), -12);
  EXPECT_EQ(parse_integer<int>("0xff", 16), 255);
  EXPECT_EQ(parse_integer<int>("12x"), std::nullopt);
  EXPECT_EQ(parse_integer<uint8_t>("256"), std::nullopt);
}

TEST(LineReader, AcceptsEveryLineEnd) {
  const std::vector<std::string> expected{"a", "", "b"};
  EXPECT_EQ(lines_of("a\n\nb"), expected);
  EXPECT_EQ(lines_of("\xef\xbb\xbf"
                     "a\r\n\r\nb\r\n"),
            expected);
  EXPECT_EQ(lines_of("a\r\rb\r"), expected);
}

TEST(LineReader, JoinsLinesLongerThanItsBuffer) {
  const std::string long_line(1'000'000, 'x');
  EXPECT_EQ(lines_of("a\n" + long_line + "\nb\n"), (std::vector<std::string>{"a", long_line, "b"}));
}

}  // namespace
}  // namespace proflens
