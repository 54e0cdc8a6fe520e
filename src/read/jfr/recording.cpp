#include "read/jfr/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/option.h"
#include "read/jfr/chunk_stacks.h"
#include "read/jfr/event_kinds.h"
#include "read/jfr/java_names.h"

namespace proflens::jfr {
namespace {

int rank_of(std::string_view event) {
  return static_cast<int>(std::ranges::find(event_kinds, event, &EventKind::event) -
                          event_kinds.begin());
}

size_t first_field_of(const Type& type, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const size_t field = type.field_named(name); field != no_field) return field;
  }
  return no_field;
}

// How the events of one of a chunk's types are read.
struct EventLayout {
  enum class Use : uint8_t { counted, sample, not_shown, free, lost };

  Use use = Use::counted;
  EventKind kind;
  size_t time = no_field;
  size_t thread = no_field;
  size_t stack = no_field;
  size_t amount = no_field;
  size_t state = no_field;
  size_t object_class = no_field;
  EventId event = no_id<EventId>;  // from its first sample on
  int64_t count = 0;
};

EventLayout layout_of(const Type& type, const ReadContext& context) {
  EventLayout layout;
  const auto* const known = std::ranges::find(event_kinds, type.name, &EventKind::type);
  if (known != event_kinds.end()) layout.kind = *known;
  // Any type can be asked for by its own name.
  if (type.name == context.event) layout.kind.event = type.name;
  if (!layout.kind.event.empty()) layout.use = EventLayout::Use::sample;
  if (type.name == "profiler.Free" && context.asks_for(leak_event))
    layout.use = EventLayout::Use::free;
  if (type.name == "jdk.CPUTimeSamplesLost") layout.use = EventLayout::Use::lost;
  if (layout.use == EventLayout::Use::counted) return layout;
  layout.time = type.field_named("startTime");
  layout.thread = first_field_of(type, {"sampledThread", "eventThread"});
  layout.stack = type.field_named("stackTrace");
  layout.amount = type.field_named(layout.kind.field);
  layout.state = type.field_named("state");
  if (context.read_options.labels) {
    layout.object_class = first_field_of(type, {"objectClass", "monitorClass", "parkedClass"});
  }
  return layout;
}

// The JDK's samples stand for no time, so together with async-profiler's they can only be counted.
void weigh_cpu_by_count(Profile& profile) {
  const auto is_cpu = [&](RowId row) {
    return profile.events[profile.context_of(row).event].name == cpu_event;
  };
  for (const RowId row : profile.rows.ids()) {
    if (is_cpu(row)) profile.weights.back()[row] = profile.weights.front()[row];
  }
  for (TimedSample& sample : profile.samples) {
    if (is_cpu(sample.row)) sample.weight = 1;
  }
  for (Event& event : profile.events) {
    if (event.name == cpu_event) event.period_unit = "count";
  }
}

}  // namespace

class FlightRecording::ChunkEvents {
 public:
  ChunkEvents(FlightRecording& recording, const Chunk& chunk)
      : recording_(recording),
        stream_(recording.stream_),
        settings_(recording.settings_),
        options_(recording.context_.read_options),
        chunk_(chunk),
        stacks_(chunk, stream_) {
    for (const Type& type : chunk.metadata().types)
      layouts_.add(layout_of(type, recording.context_));
  }

  void read() {
    chunk_.for_each_event([&](TypeIndex type, ChunkCursor& cursor) {
      EventLayout& layout = layouts_[type];
      ++layout.count;
      if (layout.use == EventLayout::Use::counted) return;
      chunk_.read(cursor, type, event_);
      if (layout.use == EventLayout::Use::sample) {
        add_sample(layout);
      } else if (layout.use == EventLayout::Use::not_shown) {
        const uint64_t time = time_of(layout);
        stream_.rows().reach(time, time);
      } else if (layout.use == EventLayout::Use::lost) {
        stream_.profile().metadata.lost_samples +=
            std::max<int64_t>(event_.integer("lostSamples"), 0);
      } else {
        add_heap_change({.stack = no_id<StackId>, .time = chunk_.time_ns(event_, layout.time)});
      }
    });
    for (const TypeIndex type : layouts_.ids()) {
      if (!layouts_[type].kind.event.empty() || layouts_[type].count == 0) continue;
      recording_.other_records_[chunk_.metadata().types[type].name] += layouts_[type].count;
    }
  }

 private:
  enum class State : uint8_t { other, runnable, waiting };
  struct Measure {
    std::string_view unit = "count";
    Weight weight = 1;
    Weight count = 1;
    std::string_view event;  // if it is not that of its kind
    bool is_wall = false;
  };

  // A wait may have begun long before the recording, and only wall time should reach back so far.
  uint64_t time_of(const EventLayout& layout) const {
    const uint64_t time = chunk_.time_ns(event_, layout.time);
    const bool is_span = layout.kind.weighing == Weighing::span && !options_.intervals;
    return is_span ? std::max(time, recording_.start_ns_) : time;
  }

  State state_of(const EventLayout& layout) {
    const auto [entry, is_new] = states_.try_emplace(event_.bits(layout.state));
    if (is_new) {
      const std::string name = chunk_.text(event_, layout.state);
      if (name.ends_with("RUNNABLE")) entry->second = State::runnable;
      for (const std::string_view end : {"SLEEPING", "WAITING", "PARKED", "BLOCKED", "WAIT"}) {
        if (name.ends_with(end)) entry->second = State::waiting;
      }
    }
    return entry->second;
  }

  // async-profiler writes this one type whatever it samples, and once did for wall time too.
  Measure measure_execution(const EventLayout& layout) {
    if (!settings_.chunk_is_async) {
      return options_.intervals ? Measure{"nanoseconds", settings_.period_ns} : Measure{};
    }
    const State state = state_of(layout);
    if (settings_.event == wall_event || state == State::waiting ||
        (state == State::runnable && settings_.adds_wall_samples)) {
      return {"nanoseconds", settings_.wall_interval_ns(), 1, wall_event, true};
    }
    if (settings_.samples_a_clock()) return {"nanoseconds", settings_.interval()};
    return {"count", settings_.interval(), 1, settings_.event};
  }

  Measure measure(const EventLayout& layout) {
    const int64_t amount = std::max<int64_t>(event_.integer(layout.amount), 0);
    const int64_t count = std::max<int64_t>(amount, 1);
    switch (layout.kind.weighing) {
      case Weighing::one: break;
      case Weighing::execution: return measure_execution(layout);
      case Weighing::cpu_samples:
        return {"nanoseconds", multiply_weight(count, settings_.interval()), count};
      case Weighing::wall_samples:
        return {
            "nanoseconds", multiply_weight(count, settings_.wall_interval_ns()), count, {}, true};
      case Weighing::span: return {"nanoseconds", chunk_.span_ns(event_, layout.amount)};
      // Without TLABs, async-profiler leaves their size 0.
      case Weighing::bytes:
        return {"bytes", amount > 0 ? amount : event_.integer("allocationSize")};
      case Weighing::scaled_bytes: {
        const double bytes =
            event_.real(event_.type->field_named("weight")) * static_cast<double>(amount);
        return {"bytes", bytes > 0 && bytes < 0x1p62 ? std::llround(bytes) : amount};
      }
    }
    return {};
  }

  EventId event_of(EventLayout& layout, const Measure& measured) {
    if (!measured.event.empty() && layout.kind.event == cpu_event) {
      return stream_.event(measured.event, measured.unit,
                           rank_of(measured.is_wall ? wall_event : cpu_event));
    }
    if (layout.event == no_id<EventId>) {
      layout.event = stream_.event(layout.kind.event, measured.unit, rank_of(layout.kind.event));
      recording_.has_cpu_in_two_units_ |=
          stream_.profile().events[layout.event].period_unit != measured.unit;
    }
    return layout.event;
  }

  SampleSource thread_in(size_t field) {
    SampleSource source{.pid = settings_.pid};
    const std::optional<FieldValues> thread = chunk_.record(event_, field);
    if (!thread) return source;
    const std::string name = chunk_.text(*thread, "javaName");
    source.thread_name = stream_.intern(name.empty() ? chunk_.text(*thread, "osName") : name);
    // A virtual thread has no id of the system's, and as a rule no name.
    if (source.thread_name == StringId{} && thread->integer("virtual") != 0) {
      source.thread_name = stream_.intern("[virtual]");
    }
    const int64_t id = thread->integer("osThreadId");
    source.tid = static_cast<int32_t>((id > 0 ? id : thread->integer("javaThreadId")) & INT32_MAX);
    return source;
  }

  ContextId context_of(EventId event, size_t thread, size_t object_class) {
    const auto [entry, is_new] = contexts_.try_emplace(
        {index_of(event), options_.threads ? event_.bits(thread) : 0, event_.bits(object_class)});
    if (!is_new) return entry->second;
    SampleSource source = thread_in(thread);
    if (const std::string name = chunk_.text(event_, object_class); !name.empty()) {
      source.labels.push_back({stream_.intern("class"), stream_.intern(class_name(name))});
    }
    return entry->second = stream_.context(event, source);
  }

  // Whether the command is sure to drop that event, of which one sample is then enough to name it.
  // Allocations often have most of a file's stacks.
  bool is_not_shown(const EventKind& kind) const {
    const ReadContext& context = recording_.context_;
    if (kind.weighing == Weighing::execution || !options_.time_ranges.empty() ||
        context.asks_for(kind.event) ||
        (kind.event == tlab_event && context.asks_for(allocation_event)) ||
        (kind.event == malloc_event && context.asks_for(leak_event))) {
      return false;
    }
    return !context.event.empty() || rank_of(kind.event) > recording_.best_rank_;
  }

  void add_sample(EventLayout& layout) {
    const Measure measured = measure(layout);
    const EventId event = event_of(layout, measured);
    const TimedRows::Sample sample{.stack = stacks_.of(event_, layout.stack),
                                   .context = context_of(event, layout.thread, layout.object_class),
                                   .weight = measured.weight,
                                   .time = time_of(layout),
                                   .count = measured.count};
    if (options_.intervals && measured.is_wall && state_of(layout) == State::waiting) {
      recording_.sampled_waits_.push_back(wait_of(sample));
    } else if (options_.intervals && layout.kind.wait != WaitReason::none) {
      add_stated_wait(layout, sample);
    } else {
      stream_.add(sample);
    }
    if (layout.kind.event == malloc_event && recording_.context_.asks_for(leak_event)) {
      add_heap_change(sample);
    }
    // Now and then, since the default event may first come later in the chunk.
    if (constexpr int64_t period = 256; layout.count % period == 1) {
      recording_.best_rank_ =
          std::min(recording_.best_rank_, rank_of(stream_.profile().events[event].name));
      if (is_not_shown(layout.kind)) layout.use = EventLayout::Use::not_shown;
    }
  }

  RowId row_without_weight(StackId stack, ContextId context) {
    return stream_.builder().add_row(stack, context, std::array<Weight, 2>{});
  }

  Interval wait_of(const TimedRows::Sample& sample) {
    const auto duration = static_cast<uint64_t>(std::min(sample.weight, limits::time_ns));
    stream_.rows().reach(sample.time, sample.time + duration);
    return {.start = sample.time,
            .duration = duration,
            .row = row_without_weight(sample.stack, sample.context),
            .thread = stream_.rows().thread_of(stream_.profile().contexts[sample.context])};
  }

  void add_stated_wait(const EventLayout& layout, const TimedRows::Sample& sample) {
    if (sample.weight <= 0) return;
    Interval wait = wait_of(sample);
    wait.reason = layout.kind.wait;
    if (const size_t waker = event_.type->field_named(layout.kind.waker);
        chunk_.find(event_, waker)) {
      wait.waker = row_without_weight(stream_.profile().stacks.intern({}),
                                      context_of(layout.event, waker, no_field));
    }
    recording_.stated_waits_.push_back(wait);
  }

  void add_heap_change(const TimedRows::Sample& sample) {
    recording_.heap_changes_.push_back({static_cast<uint64_t>(event_.integer("address")), sample});
  }

  FlightRecording& recording_;
  SampleStream& stream_;
  const Settings& settings_;
  const ReadOptions& options_;
  const Chunk& chunk_;
  ChunkStacks stacks_;
  IdVector<TypeIndex, EventLayout> layouts_;
  HashMap<uint64_t, State> states_;
  HashMap<std::array<uint64_t, 3>, ContextId> contexts_;
  FieldValues event_;
};

void FlightRecording::add(const Chunk& chunk) {
  settings_.add(chunk);
  start_ns_ = std::min(start_ns_, chunk.start_ns());
  ChunkEvents(*this, chunk).read();
}

EventId FlightRecording::find_event(std::string_view name) {
  const auto& events = stream_.profile().events;
  const auto found = std::ranges::find(events, name, &Event::name);
  return found == events.end() ? no_id<EventId> : id_at<EventId>(found - events.begin());
}

// What was allocated and not freed since. An address is used again, and events are in no order.
void FlightRecording::add_leaks() {
  const auto is_free = [](const HeapChange& change) {
    return change.sample.stack == no_id<StackId>;
  };
  // A recording without any free was made so on purpose, and says nothing of leaks.
  if (std::ranges::none_of(heap_changes_, is_free)) return;
  std::ranges::stable_sort(heap_changes_, {}, [](const HeapChange& change) {
    return std::pair(change.address, change.sample.time);
  });
  const EventId event = stream_.event(leak_event, "bytes", rank_of(leak_event));
  for (size_t at = 0; at < heap_changes_.size(); ++at) {
    HeapChange& change = heap_changes_[at];
    const bool is_last =
        at + 1 == heap_changes_.size() || heap_changes_[at + 1].address != change.address;
    if (!is_last || is_free(change)) continue;
    Context context = stream_.profile().contexts[change.sample.context];
    context.event = event;
    change.sample.context = stream_.builder().context(context);
    stream_.add(change.sample);
  }
}

// Wall-clock samples see all of a thread's time. Without them there are the CPU samples, and the
// waits that were long enough to be recorded.
void FlightRecording::choose_wall_time() {
  Profile& profile = stream_.profile();
  EventId running = find_event(wall_event);
  if (running != no_id<EventId>) {
    profile.intervals = std::move(sampled_waits_);
  } else {
    profile.intervals = std::move(stated_waits_);
    running = find_event(cpu_time_event);
    if (running == no_id<EventId>) running = find_event(cpu_event);
    context_.diagnostics.note(fmt::format(
        "{}: {} adds the recorded waits to the CPU samples; short waits, and those that had not "
        "ended, are not in the file",
        file_, Option::wall));
  }
  if (running != no_id<EventId>) profile.events[running].shows_running = true;
  for (const Interval& wait : profile.intervals) {
    profile.threads[wait.thread].exists_at(wait.start);
    profile.threads[wait.thread].exists_at(wait.start + wait.duration);
  }
}

Profile FlightRecording::finish() && {
  add_leaks();
  if (context_.read_options.intervals) choose_wall_time();
  if (const EventId tlab = find_event(tlab_event); tlab != no_id<EventId> &&
                                                   find_event(allocation_event) == no_id<EventId> &&
                                                   context_.event != tlab_event) {
    stream_.profile().events[tlab].name = allocation_event;
  }
  Profile profile = std::move(stream_).finish();
  if (has_cpu_in_two_units_) weigh_cpu_by_count(profile);
  profile.metadata.has_thread_ids = true;
  profile.metadata.wall_clock_ns = static_cast<int64_t>(profile.metadata.first_time);
  profile.metadata.other_records.assign(other_records_.begin(), other_records_.end());
  return profile;
}

}  // namespace proflens::jfr
