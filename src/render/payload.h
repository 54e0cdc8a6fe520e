// The data that a page or an SVG carries for its script: JSON, a zero byte and columns of numbers,
// deflated and in base 64. web/src/state/payload.js reads it.
//
// A script uses a column where it lies. It is the width of its numbers and their count, in 32 bits
// each, then the numbers: unsigned integers of 1, 2 or 4 bytes, or else doubles. All is
// little-endian and padded to 8 bytes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

void append_column(std::string& columns, std::span<const uint64_t> numbers);

// Has no character that could end an element, whatever names the data holds.
std::string packed_payload(std::string_view json, std::string_view columns, int deflate_level);

// A function_label() for web/src/state/names.js: its scopes, own name and place. Empty if it is
// just the name.
std::vector<std::string> label_parts(std::string_view name);

}  // namespace proflens
