// The Trace Event Format, which Chrome, Node.js and many other programs write. V8's samples are the
// event "cpu", and the slices of time that a program marks itself are the event "duration". The
// format's own list of samples, beside the events, names what each one counts.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>

#include "base/text.h"
#include "exec/parallel.h"
#include "exec/progress.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/json/trace/chunked_profile.h"
#include "read/json/trace/event_batches.h"
#include "read/json/trace/slices.h"
#include "read/json/trace/stack_frames.h"

namespace proflens {
namespace {

constexpr std::string_view duration_event = "duration";

// With a size that is known when compiling, this needs no call.
template <size_t Size>
bool is_key(std::string_view key, const char (&wanted)[Size]) {
  return key.size() == Size - 1 && std::memcmp(key.data(), wanted, Size - 1) == 0;
}

// One pass over an event's fields takes far less time than a search for each.
struct TraceEvent {
  explicit TraceEvent(simdjson::dom::object event) {
    for (const auto [key, value] : event) {
      if (is_key(key, "ph")) {
        const std::string_view text = value.get_string();
        phase = text.empty() ? ' ' : text.front();
      } else if (is_key(key, "name")) {
        if (value.is_string()) name = value.get_string();
      } else if (is_key(key, "ts")) {
        time = value;
      } else if (is_key(key, "dur")) {
        duration = value;
      } else if (is_key(key, "pid")) {
        pid = value;
      } else if (is_key(key, "tid")) {
        tid = value;
      } else if (is_key(key, "args")) {
        arguments = value;
      } else if (is_key(key, "id")) {
        id = value;
      }
    }
  }

  std::optional<JsonValue> data() const {
    return arguments ? member(*arguments, "data") : std::nullopt;
  }

  char phase = ' ';
  std::string_view name;
  std::optional<JsonValue> time, duration, pid, tid, arguments, id;
};

class TraceReader {
 public:
  TraceReader(Input& input, const ReadContext& context)
      : input_(input), context_(context), place_{input.name()}, stream_(context.read_options) {}

  Profile read() && {
    EventBatches batches(input_);
    Progress progress("Reading events", Progress::Unit::items, std::nullopt);
    try {
      place_.enter("traceEvents", 0);
      while (const auto batch = batches.next()) {
        for (const JsonValue event : *batch) {
          add_event(TraceEvent(event.get_object()));
          place_.index = ++events_;
        }
        progress.advance(batch->size());
        stop_if_cancelled();
      }
      add_listed_samples(batches);
    } catch (const simdjson::simdjson_error& problem) {
      throw place_.error(problem);
    }
    if (batches.is_cut_short()) {
      context_.diagnostics.warn(fmt::format(
          "{}: the file is cut short; its first {} events are read", input_.name(), events_));
    }
    add_profiles();
    add_slices();
    Profile profile = with_only_event_as_sample_type(std::move(stream_).finish());
    profile.metadata.is_cut_short = batches.is_cut_short();
    profile.metadata.has_thread_ids = true;
    list_other_events(profile.metadata);
    return profile;
  }

 private:
  using ThreadKey = std::array<int32_t, 2>;  // pid and tid
  struct TraceThread {
    StringId name{};
    ThreadSlices slices;
  };
  struct SampledThread {
    ThreadKey thread{};
    std::unique_ptr<ChunkedProfile> profile;
  };

  // Some writers put a name, or an address, where the number should be.
  int32_t task_id(std::optional<JsonValue> value) {
    if (!value) return 0;
    if (int64_t id = 0; value->get(id) == simdjson::SUCCESS && id >= 0 && id <= INT32_MAX) {
      return static_cast<int32_t>(id);
    }
    const std::string text = value->is_string() ? std::string(*value) : simdjson::minify(*value);
    if (const auto id = parse_integer<int32_t>(text); id && *id >= 0) return *id;
    const auto made_up = static_cast<int32_t>(INT32_MAX - made_up_ids_.size());
    const auto [entry, is_new] = made_up_ids_.try_emplace(text, made_up);
    if (is_new) task_names_[made_up] = stream_.intern(text);
    return entry->second;
  }
  ThreadKey thread_of(const TraceEvent& event) { return {task_id(event.pid), task_id(event.tid)}; }

  // Some writers put numbers in quotes.
  int64_t number_in(std::optional<JsonValue> value, double factor) const {
    if (!value) throw place_.error("a required field is missing");
    if (!value->is_string()) return place_.nanoseconds(*value, factor);
    return place_.rounded(parse_decimal(value->get_string()).value_or(NAN) * factor);
  }
  int64_t time_in(std::optional<JsonValue> value) const { return number_in(value, 1e3); }

  void add_event(const TraceEvent& event) {
    if (event.phase == 'X' || event.phase == 'B' || event.phase == 'E') {
      add_slice(event);
    } else if (event.phase == 'M') {
      add_name(event);
    } else if (event.name == "Profile" || event.name == "ProfileChunk" ||
               event.name == "CpuProfile") {
      add_to_profile(event);
    } else {
      ++other_events_[static_cast<uint8_t>(event.phase)];
    }
  }

  void add_name(const TraceEvent& event) {
    const std::string_view name = event.arguments ? text_member(*event.arguments, "name") : "";
    if (event.name == "thread_name") threads_[thread_of(event)].name = stream_.intern(name);
    if (event.name == "process_name") task_names_[task_id(event.pid)] = stream_.intern(name);
  }

  void add_slice(const TraceEvent& event) {
    if (has_samples_ && !context_.asks_for(duration_event)) return;
    // clang adds up its slices by name, and writes each sum as one more.
    if (event.name.starts_with("Total ") && event.arguments && member(*event.arguments, "avg ms"))
      return;
    ThreadSlices& slices = threads_[thread_of(event)].slices;
    const int64_t time = time_in(event.time);
    earliest_slice_ = std::min(earliest_slice_, time);
    // Chrome leaves out the duration of a slice that had not ended, or makes it -1.
    const int64_t duration = event.duration ? time_in(event.duration) : -1;
    if (time < -limits::time_ns / 4 ||
        time + std::max<int64_t>(duration, 0) >= limits::time_ns / 4 * 3) {
      throw place_.error("a time is out of range: a slice must lie from -2^60 to 3 * 2^60 ns");
    }
    if (event.phase == 'E') {
      slices.add_end(time);
    } else if (event.phase == 'B') {
      slices.add_begin(location_named(event.name), time);
    } else {
      slices.add_complete(location_named(event.name), time, std::max<int64_t>(duration, 0));
    }
  }

  LocationId location_named(std::string_view name) {
    if (const auto known = locations_.find(name); known != locations_.end()) return known->second;
    if (name.size() > limits::name_bytes) throw place_.error(name_too_long());
    const LocationId id = stream_.builder().named_location(name.empty() ? "[unknown]" : name);
    return locations_[stream_.profile().strings[stream_.intern(name)]] = id;
  }

  void add_to_profile(const TraceEvent& event) {
    const ThreadKey thread = thread_of(event);
    const std::optional<JsonValue> data = event.data();
    const bool is_whole = event.name == "CpuProfile" && !event.id;
    const std::string id = is_whole || !event.id ? "" : simdjson::minify(*event.id);
    const auto [entry, is_new] = profile_indexes_.try_emplace({thread[0], id}, profiles_.size());
    if (is_new || is_whole) {
      entry->second = profiles_.size();
      profiles_.push_back({thread, std::make_unique<ChunkedProfile>(stream_, place_)});
    }
    SampledThread& sampled = profiles_[entry->second];
    if (is_whole) {
      if (const auto whole = data ? member(*data, "cpuProfile") : std::nullopt)
        sampled.profile->add_whole(*whole);
    } else if (event.name == "Profile") {
      sampled.thread = thread;  // the chunks are written by another
      sampled.profile->start(time_in(event.time), data);
    } else if (data) {
      sampled.profile->add_chunk(time_in(event.time), *data);
    }
    has_samples_ |= sampled.profile->size() > 0 && sampled.profile->has_start();
  }

  ContextId context_of(EventId event, ThreadKey key) {
    const auto [pid, tid] = key;
    SampleSource source{.pid = pid, .tid = tid, .thread_name = threads_[key].name};
    if (source.thread_name == StringId{}) source.thread_name = task_names_[tid];
    if (const StringId process = task_names_[pid]; process != StringId{}) {
      source.labels.push_back({stream_.intern("process"), process});
    }
    return stream_.context(event, source);
  }

  void add_listed_samples(EventBatches& batches) {
    EventBatches::KeptValue list = batches.take_samples();
    EventBatches::KeptValue table = batches.take_stack_frames();
    if (list.text.empty() || (table.text.empty() && batches.is_cut_short())) return;
    if (table.text.empty()) table.text = "{}";
    const JsonDocument samples(input_.name(), std::move(list.text), list.offset);
    if (!samples.root().is_array() || samples.root().get_array().size() == 0) return;
    const JsonDocument frames(input_.name(), std::move(table.text), table.offset);
    place_.enter("stackFrames");
    StackFrames stacks(frames.root().get_object(), stream_, place_);
    std::map<int32_t, int32_t> process_of;  // since a sample need name only its thread
    for (const auto& [key, thread] : threads_) {
      process_of[key[1]] = std::max(process_of[key[1]], key[0]);
    }
    place_.enter("samples", 0);
    for (const JsonValue json : samples.root()) {
      if (const auto frame = member(json, "sf")) stacks.announce_sampled(*frame);
      ++place_.index;
    }
    place_.enter("samples", 0);
    for (const JsonValue json : samples.root()) {
      const TraceEvent sample(json.get_object());
      ThreadKey thread = thread_of(sample);
      if (!sample.pid) thread[0] = process_of[thread[1]];
      const int64_t time = time_in(sample.time);
      if (time < 0) throw place_.error(time_out_of_range());
      const std::optional<JsonValue> frame = member(json, "sf");
      const std::optional<JsonValue> weight = member(json, "weight");
      const EventId event = stream_.event(sample.name.empty() ? "samples" : sample.name, "count");
      stream_.add({.stack = frame ? stacks.stack_of(*frame) : stream_.unknown_stack(),
                   .context = context_of(event, thread),
                   .weight = weight ? number_in(weight, 1) : 1,
                   .time = static_cast<uint64_t>(time)});
      has_samples_ = true;
      ++place_.index;
    }
  }

  // A page's own profiler can run beside that of the tools, and the time must count only once.
  void add_profiles() {
    std::ranges::stable_sort(profiles_, std::greater{},
                             [](const SampledThread& each) { return each.profile->size(); });
    std::map<ThreadKey, std::vector<std::pair<int64_t, int64_t>>> covered;
    for (auto& [thread, profile] : profiles_) {
      if (profile->size() == 0) break;
      if (!profile->has_start()) {
        context_.diagnostics.warn(fmt::format(
            "{}: {} samples are left out, since the trace lacks the start of their profile",
            input_.name(), profile->size()));
        continue;
      }
      const std::pair span(profile->first_time(), profile->last_time());
      const auto holds_middle = [&](const std::pair<int64_t, int64_t>& other) {
        const int64_t middle = std::midpoint(span.first, span.second);
        return other.first < middle && middle < other.second;
      };
      if (std::ranges::any_of(covered[thread], holds_middle)) {
        context_.diagnostics.note(fmt::format(
            "{}: thread {} was profiled twice at once; the profile with more samples is shown",
            input_.name(), thread[1]));
        continue;
      }
      covered[thread].push_back(span);
      profile->move_to(stream_, context_of(stream_.event("cpu", "nanoseconds"), thread));
      profile.reset();
    }
  }

  void add_slices() {
    if (has_samples_ && !context_.asks_for(duration_event)) return;
    std::vector<ThreadKey> keys;
    for (const auto& [key, thread] : threads_) {
      if (!thread.slices.empty()) keys.push_back(key);
    }
    std::ranges::sort(keys);
    StackTree tree(stream_.profile(), input_.name());
    size_t cut = 0;
    for (const ThreadKey key : keys) cut += threads_[key].slices.nest(tree);
    for (const ThreadKey key : keys) {
      const ContextId context = context_of(stream_.event(duration_event, "nanoseconds", 1), key);
      threads_[key].slices.move_to(stream_, tree, context, -earliest_slice_);
    }
    if (cut > 0) {
      context_.diagnostics.note(fmt::format(
          "{}: {} duration events outlast the one that they begin in, and are cut to fit",
          input_.name(), cut));
    }
  }

  void list_other_events(ProfileMetadata& metadata) const {
    constexpr auto kinds =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"iIR", "instant events"},
                                                                      {"C", "counter events"},
                                                                      {"bneSTpF", "async events"},
                                                                      {"stf", "flow events"},
                                                                      {"NOD", "object events"}});
    int64_t rest = std::accumulate(other_events_.begin(), other_events_.end(), int64_t{0});
    for (const auto& [phases, name] : kinds) {
      int64_t count = 0;
      for (const char phase : phases) count += other_events_[static_cast<uint8_t>(phase)];
      if (count > 0) metadata.other_records.emplace_back(name, count);
      rest -= count;
    }
    if (rest > 0) metadata.other_records.emplace_back("events of other phases", rest);
  }

  Input& input_;
  const ReadContext& context_;
  JsonPlace place_;
  SampleStream stream_;
  HashMap<ThreadKey, TraceThread> threads_;
  HashMap<std::string, int32_t> made_up_ids_;
  HashMap<int32_t, StringId> task_names_;
  HashMap<std::string_view, LocationId> locations_;
  std::map<std::pair<int32_t, std::string>, size_t> profile_indexes_;  // by pid and id
  std::vector<SampledThread> profiles_;
  std::array<int64_t, 256> other_events_{};  // by phase
  int64_t earliest_slice_ = 0;               // if it is before 0
  size_t events_ = 0;
  bool has_samples_ = false;
};

Match detect_chrome_trace(Input& input) {
  return outline_json(input).kind == JsonKind::chrome_trace ? Match::certain : Match::no;
}

AnyProfile read_chrome_trace(Input& input, const ReadContext& context) {
  return TraceReader(input, context).read();
}

}  // namespace

extern const Format chrome_trace_format{"chrome", detect_chrome_trace, read_chrome_trace};

}  // namespace proflens
