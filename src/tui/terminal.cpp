#include "tui/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cwchar>

#include "base/error.h"
#include "render/markup.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <ncurses.h>

namespace proflens {
namespace {

constexpr int escape_delay_ms = 25;
constexpr wint_t control_c = 3;
constexpr wint_t control_z = 26;
constexpr size_t cell_style_count = static_cast<size_t>(CellStyle::other) + 1;

struct TerminalColors {
  attr_t plain;  // without colours
  short text = -1;
  short background = -1;
  short background_of_256 = background;
  short text_of_256 = 16;
};

// In the order of CellStyle. The backgrounds are the nearest to those of
// views/flame/flame_colors.cpp.
constexpr std::array<TerminalColors, cell_style_count> terminal_colors{{
    {A_NORMAL},
    {A_DIM},
    {A_REVERSE},
    {A_REVERSE | A_BOLD, COLOR_WHITE, COLOR_BLUE, 25, 231},
    {A_BOLD, COLOR_RED},
    {A_NORMAL, COLOR_GREEN},
    {A_NORMAL, COLOR_BLACK, COLOR_RED, 209},
    {A_NORMAL, COLOR_BLACK, COLOR_YELLOW, 222},
    {A_NORMAL, COLOR_BLACK, COLOR_CYAN, 110},
    {A_NORMAL, COLOR_BLACK, COLOR_GREEN, 72},
    {A_NORMAL, COLOR_BLACK, COLOR_GREEN, 149},
    {A_NORMAL, COLOR_BLACK, COLOR_CYAN, 117},
    {A_NORMAL, COLOR_BLACK, COLOR_WHITE, 252},
}};

// Exactly `columns` wide if `pad`, and never wider. Returns the width.
int fit_to_columns(std::wstring& text, int columns, bool pad) {
  int used = 0;
  size_t kept = 0;
  for (; kept < text.size(); ++kept) {
    if (wcwidth(text[kept]) < 0) text[kept] = L'?';
    if (used + wcwidth(text[kept]) > columns) break;
    used += wcwidth(text[kept]);
  }
  text.resize(kept);
  if (pad) text.append(columns - used, L' ');
  return pad ? columns : used;
}

// Not through ncurses' own handler, which allocates memory while another thread may be doing so.
void suspend_until_continued() {
  endwin();
  struct sigaction stop{};
  struct sigaction handler{};
  stop.sa_handler = SIG_DFL;
  sigaction(SIGTSTP, &stop, &handler);
  kill(0, SIGTSTP);
  sigaction(SIGTSTP, &handler, nullptr);
  doupdate();
}

Key key_of_code(wint_t code) {
  switch (code) {
    case KEY_RESIZE: return Key::resize;
    case KEY_UP: return Key::up;
    case KEY_DOWN: return Key::down;
    case KEY_LEFT: return Key::left;
    case KEY_RIGHT: return Key::right;
    case KEY_PPAGE: return Key::page_up;
    case KEY_NPAGE: return Key::page_down;
    case KEY_HOME: return Key::home;
    case KEY_END: return Key::end;
    case KEY_BACKSPACE: return Key::backspace;
    case KEY_ENTER: return Key::enter;
    default: return Key::unknown;
  }
}

}  // namespace

struct Terminal::Session {
  // Not standard input, which may have carried the profile.
  FILE* keyboard = std::fopen("/dev/tty", "re");
  SCREEN* screen = nullptr;
  std::array<attr_t, cell_style_count> attributes{};
  int errors = -1;  // standard error, while it is set aside

  // Progress lines and child programs would write across the screen.
  void silence_errors() {
    const int nowhere = isatty(STDERR_FILENO) == 1 ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
    if (nowhere < 0) return;
    errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (errors >= 0) dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }

  ~Session() {
    if (errors >= 0) {
      dup2(errors, STDERR_FILENO);
      close(errors);
    }
    if (screen != nullptr) {
      endwin();
      delscreen(screen);
    }
    if (keyboard != nullptr) std::fclose(keyboard);
  }
};

Terminal::Terminal() : session_(std::make_unique<Session>()) {
  if (session_->keyboard == nullptr) throw Error::from_errno("/dev/tty", "open");
  std::setlocale(LC_CTYPE, "");
  session_->screen = newterm(nullptr, stdout, session_->keyboard);
  if (session_->screen == nullptr || tigetstr("cup") == nullptr) {
    throw Error("TERM names no terminal that can move its cursor; use `proflens report`");
  }
  session_->silence_errors();
  raw();
  noecho();
  keypad(stdscr, true);
  curs_set(0);
  set_escdelay(escape_delay_ms);

  const char* no_color = std::getenv("NO_COLOR");
  const bool colored = (no_color == nullptr || *no_color == '\0') && has_colors() &&
                       start_color() == OK && use_default_colors() == OK;
  for (size_t style = 0; style < cell_style_count; ++style) {
    const TerminalColors& colors = terminal_colors.at(style);
    session_->attributes.at(style) = colors.plain;
    if (!colored || colors.text < 0) continue;
    const bool is_rich = COLORS >= 256 && colors.background >= 0;
    init_pair(static_cast<short>(style), is_rich ? colors.text_of_256 : colors.text,
              is_rich ? colors.background_of_256 : colors.background);
    session_->attributes.at(style) = COLOR_PAIR(static_cast<int>(style));
  }
}

Terminal::~Terminal() = default;

ScreenSize Terminal::size() const { return {getmaxy(stdscr), getmaxx(stdscr)}; }

void Terminal::draw(const std::vector<ScreenLine>& lines) {
  const auto [rows, columns] = size();
  werase(stdscr);
  for (int row = 0; row < std::min(rows, static_cast<int>(lines.size())); ++row) {
    int column = 0;
    for (const ScreenSpan& span : lines[row]) {
      if (column >= columns) break;
      std::wstring text = printable_wide(span.text);
      const int room = span.width > 0 ? std::min(span.width, columns - column) : columns - column;
      wmove(stdscr, row, column);
      column += fit_to_columns(text, room, span.width > 0);
      wattrset(stdscr, static_cast<int>(session_->attributes.at(static_cast<size_t>(span.style))));
      waddwstr(stdscr, text.c_str());
    }
  }
  wrefresh(stdscr);
}

std::optional<Key> Terminal::read_key(std::chrono::milliseconds patience) {
  wint_t code = 0;
  wtimeout(stdscr, static_cast<int>(patience.count()));
  errno = 0;
  const int kind = wget_wch(stdscr, &code);
  if (kind == ERR) {
    if (errno == EINTR || errno == EILSEQ) return Key::unknown;
    pollfd keyboard{.fd = fileno(session_->keyboard)};
    const bool has_hung_up = errno == EIO || poll(&keyboard, 1, 0) > 0;
    return has_hung_up ? std::optional(Key::quit) : std::nullopt;
  }
  if (kind == KEY_CODE_YES) return key_of_code(code);
  if (code == control_c) return Key::quit;
  if (code == control_z) suspend_until_continued();  // raw mode sends no signals
  return code == '\b' || code == 0x7f ? Key::backspace : static_cast<Key>(code);
}

}  // namespace proflens
