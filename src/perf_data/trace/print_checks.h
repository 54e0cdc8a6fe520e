// What libtraceevent takes on trust. A kernel's formats pass these checks, and a damaged one that
// fails them could make the library divide by zero, or read far beyond a sample.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct tep_event;

namespace proflens {

// No length that passes is larger, nor any offset or length that a dynamic field can state.
inline constexpr size_t max_trace_length = 0xffff;

// Why the lines before "print fmt:" are not a format's; empty if they are.
std::string fault_in_field_lines(std::string_view lines);

// Whether the text after "print fmt:" is well enough formed to be given to the parser.
bool can_parse_print_format(std::string_view text);

// Nothing if the event cannot be printed safely. Else the fields that printing takes as lengths,
// whose values must not exceed max_trace_length.
std::optional<std::vector<std::string>> lengths_for_printing(const tep_event& event);

}  // namespace proflens
