#pragma once

#include <string_view>

namespace proflens {

// libtraceevent's parser can crash on what it does not expect. So it gets only a print format that
// keeps to the part of C that it knows, and names only fields that `field_lines` declares.
bool follows_print_grammar(std::string_view print_format, std::string_view field_lines);

}  // namespace proflens
