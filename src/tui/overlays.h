// Screens that cover the browser until they are left. Each reads keys for itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tui/terminal.h"
#include "views/annotate/annotated_code.h"

namespace proflens {

// Thrown through every screen by Ctrl-C.
struct QuitBrowser {};

// A title bar, a body that is cut or padded to fit, and a bar of hints.
void draw_framed(Terminal& terminal, const std::string& title, std::vector<ScreenLine> body,
                 const std::string& hints);
ScreenSize body_size(const Terminal& terminal);
Key next_key(Terminal& terminal);

void show_help(Terminal& terminal, const std::vector<std::string>& messages);
std::optional<size_t> show_menu(Terminal& terminal, const std::string& title,
                                const std::vector<std::string>& items);
void show_code(Terminal& terminal, const std::string& name, const AnnotatedCode& code);

}  // namespace proflens
