#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

// Values that several flags take. Each throws UsageError.

// An unset shell variable must not pass for "everything".
std::string required_text(const std::string& text);

// A mistyped path would otherwise only show as missing symbols or source.
std::string required_path(const std::string& path);
std::string required_folder(const std::string& path);

// Takes 0 to `most`, with or without a percent sign, and gives a share of 1.
double parse_percent(std::string_view text, double most = 100);

// "1,2,3".
std::vector<int32_t> parse_integers(std::string_view text);

}  // namespace proflens
