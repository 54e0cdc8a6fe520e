// The aggregations that DTrace prints, where a key has stacks: perhaps a line with the other parts
// of the key, a line for each frame, and a line with the number.
//
//   nginx
//             libc.so.1`read+0x15
//             nginx`main+0x20
//              12
#include <algorithm>

#include "base/text.h"
#include "read/format.h"
#include "read/text/tracer/stack_counts.h"

namespace proflens {
namespace {

bool is_dtrace_frame(std::string_view text) {
  return contains(text, "`") || (text.starts_with("0x") && parse_integer<uint64_t>(text, 16));
}

bool is_dtrace_kernel(std::string_view module) {
  return module == "unix" || module == "genunix" || module == "mach_kernel" || module == "kernel" ||
         module.starts_with("kernel.") || module == "vmlinux" || module.ends_with(".ko");
}

class DtraceReader {
 public:
  DtraceReader(Input& input, const ReadOptions& read_options)
      : lines_(input), counts_(lines_, read_options) {}

  Profile read() && {
    bool has_stacks = false;
    while (const auto line = lines_.next()) {
      const std::string_view text = trim(*line);
      if (text.empty()) {
        // Two stacks of one key have a blank line between them.
        if (chain_.empty()) keys_.clear();
      } else if (const auto value = parse_integer<Weight>(text); value && !is_key(*line)) {
        has_stacks |= !chain_.empty();
        counts_.add("samples", keys_, chain_, *value);
        chain_.clear();
        keys_.clear();
      } else if (is_dtrace_frame(text) || !chain_.empty() || indent_of(*line) == frame_indent) {
        chain_.push_back(location_of(text));  // jstack() and ustack helpers print bare names
      } else {
        set_keys(text);
      }
    }
    if (!chain_.empty()) throw lines_.error("the file is cut short: the last stack has no number");
    if (!has_stacks) throw lines_.error("no aggregation has a stack in its key");
    return std::move(counts_).finish();
  }

 private:
  static constexpr size_t frame_indent = 14;

  static size_t indent_of(std::string_view line) { return line.find_first_not_of(' '); }

  // The number of an empty stack ends in column 17, like that of any other; a key does not.
  bool is_key(std::string_view line) const {
    constexpr size_t number_width = 17;
    return chain_.empty() && indent_of(line) + trim(line).size() != number_width;
  }

  void set_keys(std::string_view text) {
    keys_.clear();
    // They are padded to columns, and a name may have a blank.
    while (!text.empty()) {
      const size_t end = std::min(text.find("  "), text.size());
      keys_.emplace_back(text.substr(0, end));
      text = trim(text.substr(end));
    }
  }

  LocationId location_of(std::string_view frame) {
    if (const auto known = locations_.find(frame); known != locations_.end()) return known->second;
    const size_t mark = frame.find('`');
    const std::string_view module = mark == std::string_view::npos ? "" : frame.substr(0, mark);
    const LocationId id =
        counts_.location(frame.substr(mark + 1), module, is_dtrace_kernel(module));
    locations_.emplace(frame, id);
    return id;
  }

  LineReader lines_;
  StackCounts counts_;
  HashMap<std::string, LocationId> locations_;
  std::vector<std::string> keys_;
  std::vector<LocationId> chain_;
};

// Folded stacks that were made from these have the same names, and a number on every line.
Match detect_dtrace(Input& input) {
  if (!contains(input.peek(size_t{64} << 10), "`")) return Match::no;
  const std::vector<std::string_view> lines = head_lines(input);
  const auto ends_stack = [](std::string_view frame, std::string_view next) {
    return is_dtrace_frame(trim(frame)) && parse_integer<Weight>(trim(next));
  };
  return std::ranges::adjacent_find(lines, ends_stack) != lines.end() ? Match::certain : Match::no;
}

AnyProfile read_dtrace(Input& input, const ReadContext& context) {
  return DtraceReader(input, context.read_options).read();
}

}  // namespace

extern const Format dtrace_format{"dtrace", detect_dtrace, read_dtrace};

}  // namespace proflens
