#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <cctype>
#include <cmath>
#include <numeric>

namespace proflens {
namespace {

// Two neighbours in the wrong order count as one slip.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t down = 1; down <= from.size(); ++down) {
    two_above.swap(above);
    above.swap(row);
    row[0] = down;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replace = above[at - 1] + (from[down - 1] == to[at - 1] ? 0 : 1);
      row[at] = std::min({replace, above[at] + 1, row[at - 1] + 1});
      if (down > 1 && at > 1 && from[down - 1] == to[at - 2] && from[down - 2] == to[at - 1]) {
        row[at] = std::min(row[at], two_above[at - 2] + 1);
      }
    }
  }
  return row.back();
}

// Letter case and leading dashes are not worth counting as slips.
std::string bare_spelling(std::string_view word) {
  return lower_case(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return is_blank(c) || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const char* start = std::ranges::find_if_not(text, is_blank);
  const char* end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  while (true) {
    const size_t end = text.find(separator);
    fields.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return fields;
    text.remove_prefix(end + 1);
  }
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lowered;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    hex += {digits[byte / 16], digits[byte % 16]};
  }
  return hex;
}

// Boost's convert_string would also drop the good byte that shows a sequence to be cut short.
std::string as_utf8(std::string_view text) {
  namespace utf = boost::nowide::utf;
  std::string repaired;
  const char* copied = text.begin();
  for (const char* next = text.begin(); next != text.end();) {
    const char* const start = next;
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (code != utf::illegal && code != utf::incomplete) continue;
    next = std::find_if_not(start + 1, next, utf::utf_traits<char>::is_trail);
    repaired.append(copied, start).append("\ufffd");
    copied = next;
  }
  repaired.append(copied, text.end());
  return repaired;
}

std::string printable(std::string_view text) {
  std::string safe;
  append_printable(safe, text);
  return safe;
}

void append_printable(std::string& safe, std::string_view text) {
  namespace utf = boost::nowide::utf;
  const char* copied = text.begin();
  for (const char* next = text.begin(); next != text.end();) {
    const char* const start = next;
    if (*next >= ' ' && *next <= '~') [[likely]] {
      ++next;
      continue;
    }
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const bool is_invalid = code == utf::illegal || code == utf::incomplete;
    // U+0080 to U+009F are controls too: U+009B starts an escape sequence by itself.
    const bool is_control = code < 0xa0;
    const bool turns_text =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (!is_invalid && !is_control && !turns_text) continue;
    if (is_invalid) next = start + 1;
    safe.append(copied, start);
    safe += turns_text ? fmt::format("\\u{:04x}", code) : "\\x" + to_hex({next - 1, next});
    copied = next;
  }
  safe.append(copied, text.end());
}

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string spelling = bare_spelling(typed);
  const auto distance = [&](const std::string& word) {
    return edit_distance(spelling, bare_spelling(word));
  };
  const auto completes = [&](const std::string& word) {
    return spelling.size() > 2 && bare_spelling(word).starts_with(spelling);
  };
  auto best = std::ranges::min_element(known, {}, distance);
  if (best == known.end()) return "";
  const size_t slips = distance(*best);
  if (slips > 1 && std::ranges::any_of(known, completes)) {
    best = std::ranges::find_if(known, completes);
  } else if (slips > std::min<size_t>(2, spelling.size() / 2)) {
    return "";
  }
  return "; did you mean " + *best + "?";
}

}  // namespace proflens
