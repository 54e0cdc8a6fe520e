// The aggregations that DTrace prints, where a key has stacks. A frame has a line of its own. The
// other parts of the key stand further left, and the number comes last:
//
//   @[execname, ustack()]                     @[ustack(), execname]
//
//   nginx                                               libc.so.1`read+0x15
//             libc.so.1`read+0x15                       nginx`main+0x20
//             nginx`main+0x20                 nginx                            12
//              12
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "read/format.h"
#include "read/text/tracer/stack_counts.h"

namespace proflens {
namespace {

constexpr size_t dtrace_frame_indent = 14;

size_t dtrace_indent_of(std::string_view line) { return line.find_first_not_of(' '); }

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
    while (const auto line = lines_.next()) read_line(*line);
    read_line("");
    if (!chain_.empty()) throw lines_.error("the file is cut short: the last stack has no number");
    if (!has_stacks_) throw lines_.error("no aggregation has a stack in its key");
    if (has_keys_last_) {
      for (const auto& [keys, value] : without_frames_) counts_.add("samples", keys, {}, value);
    }
    return std::move(counts_).finish();
  }

 private:
  enum class LineKind : uint8_t { blank, keys, frame, value };

  LineKind kind_of(std::string_view line) const {
    const std::string_view text = trim(line);
    if (text.empty()) return LineKind::blank;
    const size_t indent = dtrace_indent_of(line);
    if (parse_integer<Weight>(text)) {
      // Where DTrace's padding makes them end. printa() may put the number anywhere.
      constexpr size_t value_end = 17;
      constexpr size_t key_end = 9;
      const size_t end = indent + text.size();
      const bool is_key = chain_.empty() ? end != value_end : end == key_end && end < stack_indent_;
      return is_key ? LineKind::keys : LineKind::value;
    }
    // jstack() and ustack helpers print bare names.
    const bool is_in_line =
        chain_.empty() ? indent == dtrace_frame_indent : indent >= stack_indent_;
    return is_dtrace_frame(text) || is_in_line ? LineKind::frame : LineKind::keys;
  }

  void read_line(std::string_view line) {
    if (std::exchange(keys_end_in_number_, false)) settle_last_key(kind_of(line));
    const LineKind kind = kind_of(line);
    // Two stacks of one key have a blank line between them.
    if (chain_.empty() && (kind == LineKind::blank || kind == LineKind::keys)) keys_.clear();
    if (kind == LineKind::keys) add_keys(trim(line));
    if (kind == LineKind::frame) add_frame(line);
    if (kind == LineKind::value) end_entry(parse_integer<Weight>(trim(line)).value_or(0));
    follows_blank_ = kind == LineKind::blank;
  }

  // They are padded to columns, and a name may have a blank.
  void add_keys(std::string_view text) {
    const size_t before = keys_.size();
    while (!text.empty()) {
      const size_t end = std::min(text.find("  "), text.size());
      keys_.emplace_back(text.substr(0, end));
      text = trim(text.substr(end));
    }
    keys_end_in_number_ = (follows_blank_ || !chain_.empty()) && keys_.size() > before + 1 &&
                          parse_integer<Weight>(keys_.back());
  }

  // It is the entry's number, unless the entry goes on.
  void settle_last_key(LineKind next) {
    if (next != LineKind::blank && (next != LineKind::keys || chain_.empty())) return;
    const Weight value = parse_integer<Weight>(keys_.back()).value_or(0);
    keys_.pop_back();
    if (chain_.empty()) {
      without_frames_.emplace_back(std::exchange(keys_, {}), value);
    } else {
      has_keys_last_ = true;
      end_entry(value);
    }
  }

  void add_frame(std::string_view line) {
    stack_indent_ = std::min(chain_.empty() ? SIZE_MAX : stack_indent_, dtrace_indent_of(line));
    chain_.push_back(location_of(trim(line)));
  }

  void end_entry(Weight value) {
    has_stacks_ |= !chain_.empty();
    counts_.add("samples", keys_, chain_, value);
    chain_.clear();
    keys_.clear();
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
  size_t stack_indent_ = 0;  // the least of the chain's frames
  bool follows_blank_ = false;
  bool keys_end_in_number_ = false;
  bool has_stacks_ = false;
  bool has_keys_last_ = false;
  // With keys last, these have empty stacks. Otherwise they are of another aggregation.
  std::vector<std::pair<std::vector<std::string>, Weight>> without_frames_;
};

// Folded stacks that were made from these have the same names, and a number on every line.
Match detect_dtrace(Input& input) {
  if (!contains(input.peek(size_t{64} << 10), "`")) return Match::no;
  const std::vector<std::string_view> lines = head_lines(input);
  const auto ends_stack = [](std::string_view frame, std::string_view next) {
    const bool has_keys_next = dtrace_indent_of(frame) == dtrace_frame_indent &&
                               dtrace_indent_of(next) < dtrace_frame_indent &&
                               !is_dtrace_frame(trim(next));
    return is_dtrace_frame(trim(frame)) && (has_keys_next || parse_integer<Weight>(trim(next)));
  };
  return std::ranges::adjacent_find(lines, ends_stack) != lines.end() ? Match::certain : Match::no;
}

AnyProfile read_dtrace(Input& input, const ReadContext& context) {
  return DtraceReader(input, context.read_options).read();
}

}  // namespace

extern const Format dtrace_format{"dtrace", detect_dtrace, read_dtrace};

}  // namespace proflens
