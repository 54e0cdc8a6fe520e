// One line of `perf script` text. -F chooses which fields are printed but never their order:
//
//   COMM PID/TID [CPU] MODE TIME: PERIOD EVENT: ...anything... IP SYMBOL+OFFSET (MODULE)
//
// With call chains the last three come on lines of their own. Where a field is missing, the
// others are told apart by their shapes, and bare numbers by the widths that perf pads them to.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/weight.h"

namespace proflens::script_text {

struct SampleLine {
  std::string_view comm;
  std::optional<int32_t> pid;
  std::optional<int32_t> tid;  // or a lone pid, which looks the same
  std::optional<int32_t> cpu;
  std::optional<uint64_t> time;  // nanoseconds
  std::optional<Weight> period;
  std::string_view event;
  std::string_view frame;  // from the address on; empty if there is none
};

struct FrameLine {
  uint64_t address = 0;
  std::string_view symbol;  // empty when unknown
  std::string_view module;
  bool inlined = false;
  std::optional<uint64_t> symbol_offset;  // the fields symoff and dsoff
  std::optional<uint64_t> file_offset;
};

SampleLine parse_sample_line(std::string_view line);
// Nothing unless it starts with an address. "(name)" may end a symbol or be a module's relative
// path: `has_modules` decides.
std::optional<FrameLine> parse_frame_line(std::string_view line, bool has_modules);
// The column at which the first word ends, if that is an address; else 0.
size_t address_end(std::string_view line);

}  // namespace proflens::script_text
