#include "read/perf/wall_time.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/profile_builder.h"
#include "read/perf/switch_log.h"

namespace proflens {
namespace {

using ChangeKind = ThreadChange::Kind;

constexpr std::string_view wall_recipe =
    "perf record --call-graph dwarf -e cpu-clock -e context-switches/period=1/ --switch-events";

// The events whose samples show threads running, and those whose samples show them stopping.
struct WallEvents {
  explicit WallEvents(const PerfHeader& header) {
    for (const PerfEvent& event : header.events) {
      watches_switches |= event.attribute.has(AttributeFlag::context_switch) ||
                          (is_switch_event(event) && event.attribute.period == 1 &&
                           !event.attribute.has(AttributeFlag::frequency) &&
                           !event.attribute.has(AttributeFlag::exclude_kernel));
      if (event.sample_records == 0) continue;
      if (is_switch_event(event)) {
        if (at_switch == nullptr) at_switch = &event;
      } else if (!event.attribute.is_tracepoint() &&
                 (running == nullptr || (event.attribute.is_clock() && !has_clock()))) {
        running = &event;
      }
    }
  }

  bool has_clock() const { return running != nullptr && running->attribute.is_clock(); }
  // A hybrid CPU has an event for each kind of core, which differ in the upper half of `config`.
  bool shows_running(const Attribute& attribute) const {
    return running != nullptr && attribute.type == running->attribute.type &&
           (&attribute == &running->attribute ||
            (attribute.config != running->attribute.config &&
             static_cast<uint32_t>(attribute.config ^ running->attribute.config) == 0));
  }

  const PerfEvent* running = nullptr;
  const PerfEvent* at_switch = nullptr;
  bool watches_switches = false;  // a switch would be in the file, had there been one
};

std::vector<TimeRange> disjoint_wall_ranges(std::vector<TimeRange> ranges,
                                            const ProfileMetadata& metadata) {
  if (ranges.empty()) ranges.emplace_back();
  for (TimeRange& range : ranges) {
    if (range.relative) range.place_within(metadata.first_time, metadata.duration_ns);
  }
  std::ranges::sort(ranges, {}, &TimeRange::first);
  std::vector<TimeRange> disjoint{ranges.front()};
  for (const TimeRange& range : ranges) {
    if (range.first > disjoint.back().last) disjoint.push_back(range);
    disjoint.back().last = std::max(disjoint.back().last, range.last);
  }
  return disjoint;
}

// Takes a profile's rows away, and adds those of elapsed time in their place.
class WallRows {
 public:
  WallRows(Profile& profile, ProcessTracker& tracker, const ReadOptions& read_options,
           bool has_clock)
      : profile_(profile),
        tracker_(tracker),
        read_options_(read_options),
        has_clock_(has_clock),
        ranges_(disjoint_wall_ranges(read_options.time_ranges, profile.metadata)),
        rows_(std::exchange(profile.rows, {})),
        contexts_(std::exchange(profile.contexts, {})),
        periods_(std::move(profile.weights[profile.sample_type])),
        builder_(profile) {
    profile.sample_types.clear();
    profile.weights.clear();
    builder_.add_sample_type({"samples", "count"});
    profile.sample_type = builder_.add_sample_type({"period", "nanoseconds"});
    profile.events.assign(1, {.name = "wall-clock", .period_unit = "nanoseconds"});
  }

  void add_thread(std::span<const ThreadChange> changes) {
    const auto is_own = [](const ThreadChange& change) {
      return change.kind >= ChangeKind::sampled && change.kind != ChangeKind::exited;
    };
    const auto own = std::ranges::find_if(changes, is_own);
    if (own == changes.end()) return;
    const ProfileMetadata& metadata = profile_.metadata;
    const ThreadWaits found =
        find_waits(changes, metadata.first_time, metadata.first_time + metadata.duration_ns,
                   [this](RowId row) { return has_clock_ ? periods_[row] : 0; });
    for (const ThreadWait& wait : found.waits) add_wait(wait);
    add_running_time(changes, *own, found.running_nanoseconds);
  }

  bool has_wait_without_stack() const { return has_wait_without_stack_; }

 private:
  // Samples of a clock say how long they stand for. Others share the time that the thread ran.
  void add_running_time(std::span<const ThreadChange> changes, const ThreadChange& first,
                        uint64_t nanoseconds) {
    Weight periods_left = 0;
    for (const ThreadChange& change : changes) {
      if (change.kind == ChangeKind::sampled) add_weight(periods_left, periods_[change.row]);
    }
    if (periods_left == 0 && !has_clock_) {
      add_interval(stack_under("[running]"), context_of(first), nanoseconds);
    }
    for (const ThreadChange& change : changes) {
      if (change.kind != ChangeKind::sampled || periods_left == 0) continue;
      const Weight period = periods_[change.row];
      const auto share = static_cast<uint64_t>(__uint128_t{nanoseconds} * period / periods_left);
      const auto holds = [&](const TimeRange& range) {
        return range.first <= change.moment.time && change.moment.time <= range.last;
      };
      if (std::ranges::any_of(ranges_, holds)) {
        add_row(rows_[change.row].stack, context_of(change), has_clock_ ? period : share);
      }
      nanoseconds -= share;
      periods_left -= period;
    }
  }

  void add_wait(const ThreadWait& wait) {
    StackId stack{};
    if (wait.start.row != no_id<RowId>) {
      stack = rows_[wait.start.row].stack;
    } else if (wait.preempted) {
      // Preemption strikes anywhere, so the latest sample is a fair guess. Blocking does not.
      stack = stack_under("[preempted]", wait.last_sample);
    } else {
      stack = stack_under("[blocked]");
      has_wait_without_stack_ = true;
    }
    add_interval(stack, context_of(wait.start), wait.nanoseconds);
  }

  // Cut to the wanted ranges, and spread over the buckets of a time line.
  void add_interval(StackId stack, Context context, uint64_t nanoseconds) {
    constexpr uint64_t max_pieces = 10'000;
    const uint64_t step = read_options_.time_step;
    const uint64_t start = context.time;
    if (nanoseconds == 0) return;
    for (const TimeRange& range : ranges_) {
      const uint64_t last = std::min(start + nanoseconds - 1, range.last);
      context.time = std::max(start, range.first);
      if (context.time > last) continue;
      const bool spread = step > 1 && (last - context.time) / step < max_pieces;
      for (uint64_t rest = last - context.time + 1; rest > 0;) {
        const uint64_t piece = spread ? std::min(rest, step - (context.time % step)) : rest;
        add_row(stack, context, piece);
        context.time += piece;
        rest -= piece;
      }
    }
  }

  void add_row(StackId stack, Context context, uint64_t nanoseconds) {
    if (!read_options_.only_cpus.empty() &&
        std::ranges::count(read_options_.only_cpus, context.cpu) == 0)
      return;
    if (nanoseconds > INT64_MAX) throw Error::in_file(profile_.metadata.file, "a wait is too long");
    const uint64_t time = context.time;
    context.event = {};
    context.time = read_options_.time_step == 0 ? 0 : time - (time % read_options_.time_step);
    if (!read_options_.cpus) context.cpu = -1;
    if (!read_options_.threads) {
      context.comm = context.last_comm = {};
      context.pid = context.tid = -1;
    }
    const std::array<Weight, 2> weights{1, static_cast<Weight>(nanoseconds)};
    const ContextId id =
        read_options_.row_per_sample ? profile_.contexts.add(context) : builder_.context(context);
    builder_.add_row(stack, id, weights, time);
  }

  Context context_of(const ThreadChange& change) {
    if (change.row != no_id<RowId>) return contexts_[rows_[change.row].context];
    const TaskId task = tracker_.task_at(change.pid, change.tid, change.moment);
    return {.mode = CpuMode::kernel,
            .comm = profile_.strings.intern(tracker_.task(task).comm),
            .last_comm = profile_.strings.intern(tracker_.task(tracker_.last_task(task)).comm),
            .pid = change.pid,
            .tid = change.tid,
            .cpu = change.cpu,
            .time = change.moment.time};
  }

  StackId stack_under(std::string_view name, RowId callers = no_id<RowId>) {
    const Frame frame{builder_.function({.name = profile_.strings.intern(name)})};
    std::vector<LocationId> stack{builder_.location({.mode = CpuMode::kernel}, {&frame, 1})};
    if (callers != no_id<RowId> && read_options_.stacks) {
      const Stack rest = profile_.stacks[rows_[callers].stack];
      stack.insert(stack.end(), rest.begin(), rest.end());
    }
    return profile_.stacks.intern(stack);
  }

  Profile& profile_;
  ProcessTracker& tracker_;
  const ReadOptions& read_options_;
  bool has_clock_;
  std::vector<TimeRange> ranges_;
  IdVector<RowId, Row> rows_;
  IdVector<ContextId, Context> contexts_;
  IdVector<RowId, Weight> periods_;
  ProfileBuilder builder_;
  bool has_wait_without_stack_ = false;
};

void add_sampled_changes(const Profile& profile, const WallEvents& events,
                         std::vector<ThreadChange>& changes) {
  for (const RowId row : profile.rows.ids()) {
    const Context& context = profile.context_of(row);
    const PerfEvent& event = profile.metadata.perf->events[index_of(context.event)];
    if (&event != events.at_switch && !events.shows_running(event.attribute)) continue;
    const auto kind =
        &event == events.at_switch ? ChangeKind::sampled_at_switch : ChangeKind::sampled;
    changes.push_back({{context.time}, context.pid, context.tid, context.cpu, kind, row});
  }
}

void require_switches(const Profile& profile, const WallEvents& events,
                      const std::vector<ThreadChange>& changes, Diagnostics& diagnostics) {
  const auto has = [&](ChangeKind kind) {
    return std::ranges::find(changes, kind, &ThreadChange::kind) != changes.end();
  };
  if (has(ChangeKind::blocked) || has(ChangeKind::preempted)) return;
  const auto is_timed = [](const ThreadChange& change) { return change.moment.time != 0; };
  const bool never_stopped = events.watches_switches && events.at_switch == nullptr;
  if (never_stopped && std::ranges::any_of(changes, is_timed)) return;
  const auto is_one_of_many = [&](const ThreadChange& change) {
    return change.kind == ChangeKind::sampled_at_switch &&
           (change.moment.time == 0 || profile.weight_of(change.row) > 1);
  };
  if (events.at_switch == nullptr || std::ranges::any_of(changes, is_one_of_many)) {
    throw Error::in_file(profile.metadata.file,
                         "--wall needs the time of every context switch; record them with " +
                             std::string(wall_recipe));
  }
  if (events.running == nullptr && !has(ChangeKind::named_as_next)) {
    diagnostics.warn(profile.metadata.file +
                     ": nothing shows when threads ran, so that time counts as waiting; use " +
                     std::string(wall_recipe));
  }
}

}  // namespace

ReadOptions read_options_for_wall_time(ReadOptions read_options) {
  read_options.threads = true;
  read_options.merge_same_named = false;
  read_options.cpus = true;
  read_options.time_step = 1;
  read_options.row_per_sample = true;
  read_options.all_events = true;
  read_options.time_ranges.clear();
  read_options.only_cpus.clear();
  return read_options;
}

void weigh_by_wall_time(Profile& profile, std::vector<ThreadChange> changes,
                        ProcessTracker& tracker, const ReadContext& context) {
  ProfileMetadata& metadata = profile.metadata;
  const WallEvents events(*metadata.perf);
  add_sampled_changes(profile, events, changes);
  require_switches(profile, events, changes, context.diagnostics);
  if (!context.read_options.only_cpus.empty() && metadata.perf->events.front().layout.cpu < 0) {
    throw Error::in_file(metadata.file,
                         "--cpu needs CPUs in the samples (perf record --sample-cpu)");
  }
  const auto time_of = [](const ThreadChange& change) { return change.moment.time; };
  const auto [first, last] = std::ranges::minmax(changes, {}, time_of);
  metadata.has_times = true;
  metadata.first_time = time_of(first);
  metadata.duration_ns = time_of(last) - time_of(first);

  // A CPU that idles is no thread that runs or waits.
  std::erase_if(changes, [](const ThreadChange& change) { return change.tid <= 0; });
  std::ranges::stable_sort(changes, {}, [](const ThreadChange& change) {
    return std::tuple(change.tid, change.moment.time, change.kind);
  });
  WallRows rows(profile, tracker, context.read_options, events.has_clock());
  for (auto start = changes.begin(); start != changes.end();) {
    const auto end = std::find_if(start + 1, changes.end(), [&](const ThreadChange& change) {
      return change.tid != start->tid || change.kind == ChangeKind::forked;
    });
    rows.add_thread({start, end});
    start = end;
  }
  if (rows.has_wait_without_stack() && events.at_switch == nullptr) {
    context.diagnostics.note(metadata.file +
                             " has no stacks for its waits, which show as [blocked]; use " +
                             std::string(wall_recipe));
  }
}

}  // namespace proflens
