#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_blank(char character) { return character == ' ' || character == '\t'; }

// Without blanks and line ends on either side.
std::string_view trim(std::string_view text);
// Removes and returns the next blank-separated word; empty at the end.
std::string_view take_word(std::string_view& text);
// Keeps empty fields.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);
std::string_view base_name(std::string_view path);
std::string_view without_byte_order_mark(std::string_view text);
std::string to_hex(std::string_view bytes);
// With U+FFFD for each sequence that is not UTF-8, as in JSON output.
std::string as_utf8(std::string_view text);
// With control characters and bytes that are not UTF-8 written as \xNN, and the marks that turn
// the direction of text as \uNNNN, so that a name can neither drive a terminal nor pose as another.
std::string printable(std::string_view text);
void append_printable(std::string& safe, std::string_view text);

// The whole of `text` as a number, or nothing. Base 16 allows a leading 0x.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
  if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) text.remove_prefix(2);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}
// Finite numbers only.
std::optional<double> parse_decimal(std::string_view text);

// "; did you mean X?" for the closest of `known`, or "" if none is close.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace proflens
