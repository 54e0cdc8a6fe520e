// The maps that bpftrace prints, where a key has stacks. A stack's frames have lines of their own,
// and the other parts of the key stand between them:
//
//   @bytes[nginx,
//       vfs_read+5
//   ,
//       read+18
//       main+40
//   ]: 4096
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "read/format.h"
#include "read/text/tracer/stack_counts.h"

namespace proflens {
namespace {

// The name of the map whose entry the line begins, with its "@".
std::string_view map_opened_by(std::string_view line) {
  const size_t open = line.find('[');
  if (!line.starts_with('@') || open == std::string_view::npos) return {};
  const auto is_of_name = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  return std::ranges::all_of(line.substr(1, open - 1), is_of_name) ? line.substr(0, open) : "";
}

// A kernel stack begins at one of these, and nothing else tells it from a program's.
bool is_kernel_entry(std::string_view frame) {
  static const RE2 entry(
      R"((?:0x)?ffff[0-9a-f]{12}\b.*|(?:entry_SYS|asm_(?:sysvec|exc|common)_|ret_from_fork|el[01][th]?_|)"
      R"(secondary_startup|__secondary_switched|common_startup_64|do_syscall_64).*)");
  return RE2::FullMatch(re2::StringPiece(frame.data(), frame.size()), entry);
}

class BpftraceReader {
 public:
  BpftraceReader(Input& input, const ReadOptions& read_options)
      : lines_(input), counts_(lines_, read_options) {}

  Profile read() && {
    while (const auto line = lines_.next()) {
      // Whatever else the script printed is passed over.
      const std::string_view text = trim(*line);
      if (const std::string_view name = map_opened_by(text); !name.empty()) read_entry(name, text);
    }
    if (maps_with_stacks_.empty()) throw lines_.error("no map has a stack in its key");
    std::map<std::string, int64_t> others;
    for (const Entry& entry : without_frames_) {
      if (maps_with_stacks_.contains(entry.map) && entry.value) {
        add(entry, {});
      } else {
        ++others[entry.map];
      }
    }
    Profile profile = std::move(counts_).finish();
    profile.metadata.other_records.assign(others.begin(), others.end());
    return profile;
  }

 private:
  struct Entry {
    std::string map;
    std::vector<std::string> keys;
    std::vector<std::vector<std::string>> stacks;
    std::optional<Weight> value;
  };

  // Takes a line that has no frame. Returns whether it ends the entry.
  static bool add_keys(std::string_view text, Entry& entry) {
    const size_t close = text.rfind("]:");
    for (const std::string_view key : split(text.substr(0, close), ',')) {
      if (!trim(key).empty()) entry.keys.emplace_back(trim(key));
    }
    if (close == std::string_view::npos) return false;
    entry.value = parse_integer<Weight>(trim(text.substr(close + 2)));
    return true;
  }

  void read_entry(std::string_view map, std::string_view first_line) {
    Entry entry{std::string(map)};
    bool is_in_stack = false;
    for (bool has_ended = add_keys(first_line.substr(map.size() + 1), entry); !has_ended;) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) throw lines_.error("the file is cut short, inside a map's key");
      const std::string_view text = trim(*line);
      if (text.empty()) continue;
      if (!map_opened_by(text).empty()) throw lines_.error("the key above is never closed");
      const bool is_frame = !text.starts_with(',') && !text.starts_with("]:");
      if (is_frame && !is_in_stack) entry.stacks.emplace_back();
      if (is_frame) entry.stacks.back().emplace_back(text);
      is_in_stack = is_frame;
      has_ended = !is_frame && add_keys(text, entry);
    }
    if (entry.stacks.empty()) {
      without_frames_.push_back(std::move(entry));
      return;
    }
    if (!entry.value) throw lines_.error("expected a whole number, as count() and sum() give");
    maps_with_stacks_.insert(entry.map);
    add(entry, joined_stacks(entry));
  }

  // The kernel's part is nearer to the leaf, in whichever order the key has the two.
  std::vector<LocationId> joined_stacks(const Entry& entry) {
    std::vector<LocationId> chain;
    for (const bool in_kernel : {true, false}) {
      for (const std::vector<std::string>& frames : entry.stacks) {
        if (is_kernel_entry(frames.back()) != in_kernel) continue;
        for (const std::string& frame : frames) chain.push_back(location_of(frame, in_kernel));
      }
    }
    return chain;
  }

  // "read+18", or in perf's style "7f01a2b3 read+18 (/lib/libc.so.6)"; perhaps with "@file:line".
  LocationId location_of(const std::string& frame, bool in_kernel) {
    static const RE2 parts(
        R"((?:\[inlined\] )?(?:[0-9a-f]{4,16} )?(.*?)(?:@([^@]+):(\d{1,9}))?(?: \(([/\[].*)\))?)",
        RE2::Latin1);
    const auto [entry, is_new] = locations_[in_kernel ? 1 : 0].try_emplace(frame);
    if (!is_new) return entry->second;
    std::string symbol = frame;
    std::string file;
    std::string line;
    std::string module;
    RE2::FullMatch(frame, parts, &symbol, &file, &line, &module);
    return entry->second = counts_.location(symbol, module, in_kernel, file,
                                            parse_integer<uint32_t>(line).value_or(0));
  }

  void add(const Entry& entry, Stack stack) {
    counts_.add(entry.map == "@" ? "samples" : entry.map.substr(1), entry.keys, stack,
                *entry.value);
  }

  LineReader lines_;
  StackCounts counts_;
  std::array<HashMap<std::string, LocationId>, 2> locations_;
  HashSet<std::string> maps_with_stacks_;
  std::vector<Entry> without_frames_;  // an empty stack, or a map of something else
};

Match detect_bpftrace(Input& input) {
  if (!contains(input.peek(size_t{64} << 10), "@") && !input.peek(16).starts_with("Attach"))
    return Match::no;
  const std::vector<std::string_view> lines = head_lines(input);
  const auto opens_stack = [](std::string_view line) {
    line = trim(line);
    return !map_opened_by(line).empty() && (line.ends_with('[') || line.ends_with(','));
  };
  static const RE2 greeting(R"(Attach(?:ing|ed) \d+ probes?\.*)");
  const bool is_greeted =
      !lines.empty() && RE2::FullMatch(std::string(trim(lines.front())), greeting);
  return is_greeted || std::ranges::any_of(lines, opens_stack) ? Match::certain : Match::no;
}

AnyProfile read_bpftrace(Input& input, const ReadContext& context) {
  return BpftraceReader(input, context.read_options).read();
}

}  // namespace

extern const Format bpftrace_format{"bpftrace", detect_bpftrace, read_bpftrace};

}  // namespace proflens
