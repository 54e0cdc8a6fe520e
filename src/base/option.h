// Messages often tell the user which option to give, and the code that knows the remedy does not
// know the command line. So it formats an Option, and cli/ says how that is typed:
//
//   fmt::format("name its folder with {} DIR", Option::debug_dir)  // ... with --debug-dir DIR
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace proflens {

enum class Option : uint8_t {
  // What is read
  event,
  sample_index,
  input_format,
  wall,
  where,
  since,
  until,
  // Filters
  focus,
  ignore,
  hide,
  show,
  tagfocus,
  tagignore,
  comms,
  pid,
  tid,
  dsos,
  symbols,
  cpu,
  time,
  short_names,
  split,
  no_inline,
  // Symbols
  symfs,
  debug_dir,
  vmlinux,
  kallsyms,
  binary,
  map,
  text_base,
  kernel_image,
  trust_local_files,
  debuginfod,
  objdump,
  // Views
  cum,
  parent,
  max_stack,
  format,
  table,
  pairs,
  optimize,
  rewrite,
  ignore_files,
  same_unit,
  by,
  period,
  weight,
  before_work,
  after_work,
  normalize,
  base,
  html,
  // Stores and conversion
  replace,
  all,
  to,
  help,
};

struct GivenOption {
  Option option{};
  std::string value;  // empty if it takes none
};

// Defined by the front end, in cli/option_spelling.cpp.
std::string_view spelling_of(Option option);

}  // namespace proflens

template <>
struct fmt::formatter<proflens::Option> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(proflens::Option option, format_context& context) {
    const std::string_view spelling = spelling_of(option);
    return std::copy(spelling.begin(), spelling.end(), context.out());
  }
};
