// --html for diff and cover.
#pragma once

#include <string>
#include <string_view>

#include "cli/command_line.h"

namespace proflens {

void add_html_flag(CommandLine& line, std::string& path, const std::string& help);
void save_page(const std::string& path, std::string_view text);

}  // namespace proflens
