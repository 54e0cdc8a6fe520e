// The text of `perf script`: a line for each sample, then with call chains a line for each frame.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "io/line_reader.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/text/script/frame_table.h"
#include "read/text/script/script_line.h"
#include "read/timed_rows.h"

namespace proflens {
namespace script_text {
namespace {

// perf's header, and what `perf record` says on standard error. A thread may be named "# io".
bool is_comment(std::string_view line) {
  if (line == "#" || line.starts_with("[ perf record: ")) return true;
  if (!line.starts_with("# ")) return false;
  const SampleLine sample = parse_sample_line(line);
  const bool has_sample_fields = sample.time || (sample.tid && !sample.event.empty());
  return contains(line, " : ") || !has_sample_fields;
}

// With --no-merge-callchains, a sample's chain ends in a cookie. The user's part of the chain
// follows later, below a line that names the cookie.
constexpr std::string_view deferred_mark = "DEFERRED CALLCHAIN [cookie: ";
constexpr std::string_view cookie_symbol = "(cookie)";

// The fields that all samples of a file have or lack.
struct Layout {
  bool time = false;
  bool event = false;
  bool tid = false;

  bool operator==(const Layout&) const = default;
};

Layout layout_of(const SampleLine& sample) {
  return {sample.time.has_value(), !sample.event.empty(), sample.tid.has_value()};
}

class ScriptReader {
 public:
  ScriptReader(Input& input, const ReadContext& context)
      : lines_(input),
        read_options_(context.read_options),
        frames_(profile_, builder_, lines_, context) {
    builder_.add_sample_type({"samples", "count"});
    profile_.sample_type = builder_.add_sample_type({"period", "count"});
  }

  Profile read() && {
    while (const auto line = lines_.next()) read_line(*line);
    end_sample();
    for (auto& entry : awaiting_chain_) add_row(entry.second);
    rows_.finish();
    profile_.metadata.has_times = layout_ && layout_->time;
    if (!has_periods_) {
      profile_.sample_types.pop_back();
      profile_.weights.pop_back();
      profile_.sample_type = {};
    }
    return std::move(profile_);
  }

 private:
  struct Sample {
    Context context;
    uint64_t time = 0;
    Weight period = 1;
    std::vector<LocationId> stack;
  };

  void read_line(std::string_view line) {
    if (line.starts_with('\t') && layout_ && state_ == State::in_chain && !is_blank(line.back())) {
      add_frame(line);
    } else if (trim(line).empty()) {
      // Only where samples have no line of their own does a blank line say anything.
      if (!layout_) end_sample();
    } else if (!sample_.stack.empty() && FrameTable::is_source_line(line)) {
      sample_.stack.back() = frames_.with_source_line(sample_.stack.back(), line);
    } else if (line.starts_with('\t') && address_end(line) != 0) {
      begin_chain();
      add_frame(line);
    } else if (!is_comment(line)) {
      read_unindented(line);
    }
  }

  // Tabs turn into spaces, or go, when text is pasted.
  void read_unindented(std::string_view line) {
    constexpr size_t address_column = 16;
    constexpr size_t after_a_tab = 20;
    const SampleLine sample = parse_sample_line(line);
    const size_t column = sample.time ? 0 : address_end(line);
    const bool expects_frame = state_ == State::in_chain || state_ == State::without_frame;
    const bool is_frame =
        column >= after_a_tab || (column != 0 && expects_frame && layout_ &&
                                  (trim(line).ends_with(')') ||
                                   (column >= address_column && layout_of(sample) != *layout_)));
    if (is_frame) {
      begin_chain();
      add_frame(line);
    } else if (sample.event.starts_with("PERF_RECORD_") || line.starts_with("PERF_RECORD_")) {
      end_sample();
    } else if (const size_t mark =
                   sample.event.empty() ? line.find(deferred_mark) : std::string_view::npos;
               mark != std::string_view::npos) {
      begin_deferred_chain(line.substr(mark + deferred_mark.size()));
    } else {
      begin_sample(sample);
    }
  }

  void begin_deferred_chain(std::string_view rest) {
    end_sample();
    deferred_cookie_ = parse_integer<uint64_t>(rest.substr(0, rest.find(']')), 16);
    if (!deferred_cookie_) throw lines_.error("expected a cookie in hexadecimal");
    state_ = State::without_frame;
  }

  void begin_chain() {
    if (state_ == State::between && layout_)
      throw lines_.error("a frame that belongs to no sample");
    // What passed for the sample's address was a field of its event.
    if (state_ == State::with_frame) sample_.stack.clear();
    state_ = State::in_chain;
    profile_.metadata.has_stacks = true;
  }

  void add_frame(std::string_view line) {
    if (sample_.stack.size() == limits::stack_depth) throw lines_.error(stack_too_deep());
    sample_.stack.push_back(frames_.location_of(line));
  }

  void check_layout(const SampleLine& sample) {
    if (!layout_ && state_ == State::between && profile_.rows.empty()) {
      layout_ = layout_of(sample);
      layout_line_ = lines_.line_number();
      has_flat_frames_ = !sample.frame.empty();
    }
    if (!layout_) throw lines_.error("expected a frame, as on the lines above");
    const bool lacks_only_field = *layout_ == Layout{} && has_flat_frames_ && sample.frame.empty();
    if (layout_of(sample) != *layout_ || lacks_only_field) {
      throw lines_.error(fmt::format(
          "neither a frame nor a sample with the fields of line {}, which was taken for the first",
          layout_line_));
    }
  }

  void begin_sample(const SampleLine& sample) {
    check_layout(sample);
    end_sample();
    sample_.context = {.event = event_named(sample.event)};
    if (read_options_.threads) {
      sample_.context.comm = sample_.context.last_comm = profile_.strings.intern(sample.comm);
      sample_.context.pid = sample.pid.value_or(-1);
      sample_.context.tid = sample.tid.value_or(-1);
    }
    if (read_options_.cpus) sample_.context.cpu = sample.cpu.value_or(-1);
    is_wanted_ = read_options_.only_cpus.empty() || !sample.cpu ||
                 std::ranges::count(read_options_.only_cpus, *sample.cpu) > 0;
    sample_.time = sample.time.value_or(0);
    sample_.period = sample.period.value_or(1);
    has_periods_ |= sample.period.has_value();
    state_ = sample.frame.empty() ? State::without_frame : State::with_frame;
    if (!sample.frame.empty()) add_frame(sample.frame);
  }

  void end_sample() {
    if (std::exchange(state_, State::between) == State::between) return;
    if (deferred_cookie_) {
      complete_chains(*std::exchange(deferred_cookie_, std::nullopt));
    } else if (is_wanted_) {
      if (!sample_.stack.empty() && is_cookie(sample_.stack.back())) {
        const uint64_t cookie = profile_.locations[sample_.stack.back()].address;
        sample_.stack.pop_back();
        awaiting_chain_.emplace(cookie, sample_);
      } else {
        add_row(sample_);
      }
    }
    sample_.stack.clear();
  }

  bool is_cookie(LocationId id) const {
    return profile_.name_of(profile_.frames_of(id).front().function) == cookie_symbol;
  }

  void complete_chains(uint64_t cookie) {
    while (auto awaiting = awaiting_chain_.extract(cookie)) {
      std::ranges::copy(sample_.stack, std::back_inserter(awaiting.mapped().stack));
      add_row(awaiting.mapped());
    }
  }

  void add_row(Sample& sample) {
    if (sample.stack.empty()) sample.stack.push_back(frames_.location_of("0"));
    frames_.join_inlined(sample.stack);
    sample.context.mode = profile_.locations[sample.stack.front()].mode;
    if (!read_options_.stacks) sample.stack.resize(1);
    rows_.add(profile_.stacks.intern(sample.stack), sample.context, sample.period, sample.time);
  }

  EventId event_named(std::string_view name) {
    if (name.empty()) return {};
    if (const auto known = events_.find(name); known != events_.end()) return known->second;
    const bool is_clock = name.starts_with("cpu-clock") || name.starts_with("task-clock");
    const EventId id = profile_.events.add(
        {.name = std::string(name), .period_unit = is_clock ? "nanoseconds" : ""});
    events_.emplace(name, id);
    return id;
  }

  enum class State : uint8_t { between, without_frame, with_frame, in_chain };

  LineReader lines_;
  const ReadOptions& read_options_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  FrameTable frames_;
  TimedRows rows_{profile_, builder_, read_options_};
  HashMap<std::string, EventId> events_;
  std::optional<Layout> layout_;  // none while there have been only frames
  uint64_t layout_line_ = 0;
  bool has_flat_frames_ = false;
  bool has_periods_ = false;

  State state_ = State::between;
  Sample sample_;
  bool is_wanted_ = true;
  std::optional<uint64_t> deferred_cookie_;  // while the frames are those of a deferred chain
  std::multimap<uint64_t, Sample> awaiting_chain_;  // by cookie
};

bool is_script_line(std::string_view line) {
  if (address_end(line) != 0 && (line.starts_with('\t') || trim(line).ends_with(')'))) return true;
  const SampleLine sample = parse_sample_line(line);
  // A folded stack's count of 16 digits looks like a padded address, but its name is not padded.
  const bool is_count = !line.starts_with(' ') && parse_integer<uint64_t>(sample.frame);
  return sample.time || (!sample.event.empty() && (sample.tid || sample.period || sample.cpu)) ||
         (!sample.frame.empty() && !is_count && !contains(line, ";") && !contains(line, "%"));
}

Match detect_script(Input& input) {
  constexpr size_t enough_lines = 40;
  size_t lines = 0;
  size_t fitting = 0;
  for (const std::string_view line : head_lines(input)) {
    if (is_comment(line) || FrameTable::is_source_line(line)) continue;
    if (lines == 0) {
      const SampleLine first = parse_sample_line(line);
      if (first.time && first.tid && !first.event.empty()) return Match::likely;
    }
    if (is_script_line(line)) ++fitting;
    if (++lines == enough_lines) break;
  }
  return fitting > 0 && 2 * fitting >= lines ? Match::likely : Match::no;
}

AnyProfile read_script(Input& input, const ReadContext& context) {
  return ScriptReader(input, context).read();
}

}  // namespace
}  // namespace script_text

extern const Format perf_script_format{"perf-script", script_text::detect_script,
                                       script_text::read_script};

}  // namespace proflens
