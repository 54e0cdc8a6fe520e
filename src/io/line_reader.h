#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "io/input.h"

namespace proflens {

// The character that ends the lines of a text which begins so.
char line_end_of(std::string_view head);

// What a web page or a terminal leaves in text that is copied from it, where nobody can see it.
bool has_paste_marks(std::string_view text);
inline constexpr std::string_view paste_advice =
    "The text holds no-break spaces or colour codes; save it as plain text.";

// The lines of UTF-8 text, without their ends (LF, CRLF or CR) or byte-order marks.
class LineReader {
 public:
  explicit LineReader(Input& input);

  // The line is valid until the next call.
  std::optional<std::string_view> next();
  uint64_t line_number() const { return line_number_; }
  // Names the file and the line last returned.
  Error error(std::string_view cause) const;

 private:
  bool refill();

  Input& input_;
  std::string buffer_;
  std::string_view unread_;
  uint64_t line_number_ = 0;
  char line_end_;
};

// The first lines that are not blank, for detecting a format; none if the input is not text.
// They are valid until the input is next used.
std::vector<std::string_view> head_lines(Input& input);

}  // namespace proflens
