#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/text.h"

namespace proflens {

// Values that several flags take. Each throws UsageError.

// An unset shell variable must not pass for "everything".
std::string required_text(const std::string& text);

// A mistyped path would otherwise only show as missing symbols or source.
std::string required_path(const std::string& path);
std::string required_folder(const std::string& path);

// Whether files can be made in it, once it has been made itself.
bool can_write_in(const std::string& folder);

// Output would refuse too, but only once the inputs have been read.
void refuse_to_replace(const std::vector<std::string>& inputs, const std::string& output);

// Takes 0 to `most`, with or without a percent sign.
double parse_percent(std::string_view text, double most = 100);
// The same, as a share of 1.
inline double parse_share(std::string_view text, double most = 100) {
  return parse_percent(text, most) / 100;
}

// "1,2,3".
template <class Integer>
std::vector<Integer> parse_integers(std::string_view text) {
  std::vector<Integer> numbers;
  for (const std::string_view item : split(text, ',')) {
    const auto number = parse_integer<Integer>(trim(item));
    if (!number) throw UsageError("'" + std::string(item) + "' is not a whole number in range");
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace proflens
