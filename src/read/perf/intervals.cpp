#include "read/perf/intervals.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/option.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

using ChangeKind = ThreadChange::Kind;

constexpr std::string_view wall_recipe =
    "perf record --call-graph dwarf -e cpu-clock -e context-switches/period=1/ --switch-events";

// The events whose samples show threads running, and those whose samples show them stopping.
struct WallEvents {
  explicit WallEvents(const PerfHeader& header) : watches_switches(records_every_switch(header)) {
    for (const PerfEvent& event : header.events) {
      has_polled_stacks |= event.attribute.recording_id() != 0 && is_switch_event(event) &&
                           event.attribute.has(AttributeFlag::exclude_kernel);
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
  bool has_polled_stacks = false;  // our recorder read them from outside, if a wait gave it time
  bool watches_switches;           // a switch would be in the file, had there been one
};

// Intervals that no sample began get rows without weight, for their stacks and contexts.
class IntervalMaker {
 public:
  IntervalMaker(Profile& profile, ProcessTracker& tracker, bool with_stacks,
                const WallEvents& events)
      : profile_(profile),
        tracker_(tracker),
        with_stacks_(with_stacks),
        has_clock_(events.has_clock()),
        has_polled_stacks_(events.has_polled_stacks),
        builder_(profile) {}

  void add_thread(std::span<const ThreadChange> changes) {
    const auto is_own = [](const ThreadChange& change) {
      return change.kind >= ChangeKind::sampled && change.kind != ChangeKind::exited;
    };
    const auto own = std::ranges::find_if(changes, is_own);
    if (own == changes.end()) return;
    const ProfileMetadata& metadata = profile_.metadata;
    const ThreadWaits found =
        find_waits(changes, metadata.first_time, metadata.first_time + metadata.duration_ns);
    profile_.threads[own->thread].start = found.start;
    profile_.threads[own->thread].end = found.end;
    uint64_t ran = found.end - found.start;
    for (const ThreadWait& wait : found.waits) {
      add_wait(wait);
      ran -= wait.nanoseconds;
    }
    const auto has_weight = [&](const ThreadChange& change) {
      return change.kind == ChangeKind::sampled && profile_.weight_of(change.row) > 0;
    };
    if (!has_clock_ && ran > 0 && std::ranges::none_of(changes, has_weight)) {
      add(*own, ran, row_for(*own, "[running]"), Interval::Kind::unsampled_run);
    }
  }

  bool has_wait_without_stack() const { return has_wait_without_stack_; }

 private:
  void add_wait(const ThreadWait& wait) {
    constexpr uint64_t longest_missed = 10'000'000;
    const bool was_too_short = has_polled_stacks_ && wait.nanoseconds < longest_missed;
    RowId row = wait.start.row;
    if (row == no_id<RowId>) {
      // Preemption strikes anywhere, so the latest sample is a fair guess. Blocking does not.
      row = wait.preempted
                ? row_for(wait.start, "[preempted]", wait.last_sample)
                : row_for(wait.start, was_too_short ? "[wait too short to catch]" : "[blocked]");
      has_wait_without_stack_ |= !wait.preempted;
    }
    add(wait.start, wait.nanoseconds, row,
        wait.preempted ? Interval::Kind::preempted : Interval::Kind::blocked);
  }

  void add(const ThreadChange& start, uint64_t duration, RowId row, Interval::Kind kind) {
    profile_.intervals.push_back({.start = start.moment.time,
                                  .duration = duration,
                                  .row = row,
                                  .thread = start.thread,
                                  .kind = kind});
  }

  RowId row_for(const ThreadChange& change, std::string_view leaf, RowId callers = no_id<RowId>) {
    const Frame frame{builder_.function({.name = profile_.strings.intern(leaf)})};
    std::vector<LocationId> stack{builder_.location({.mode = CpuMode::kernel}, {&frame, 1})};
    if (callers != no_id<RowId> && with_stacks_) {
      const Stack rest = profile_.stack_of(callers);
      stack.insert(stack.end(), rest.begin(), rest.end());
    }
    return builder_.add_row(profile_.stacks.intern(stack), context_of(change),
                            std::array<Weight, 2>{}, change.moment.time);
  }

  ContextId context_of(const ThreadChange& change) {
    if (change.row != no_id<RowId>) return profile_.rows[change.row].context;
    const TaskId task = tracker_.task_at(change.pid, change.tid, change.moment);
    return builder_.context({.mode = CpuMode::kernel,
                             .comm = profile_.strings.intern(tracker_.task(task).comm),
                             .last_comm = profile_.threads[change.thread].name,
                             .pid = change.pid,
                             .tid = change.tid,
                             .cpu = change.cpu});
  }

  Profile& profile_;
  ProcessTracker& tracker_;
  bool with_stacks_;
  bool has_clock_;
  bool has_polled_stacks_;
  ProfileBuilder builder_;
  bool has_wait_without_stack_ = false;
};

// A sched_switch gives no pid for the thread that comes next, so it cannot be the first to tell of
// a thread. Those that only it names are left without one.
void find_threads(std::vector<ThreadChange>& changes, ProcessTracker& tracker,
                  ThreadNumbers& threads) {
  for (ThreadChange& change : changes) {
    if (change.kind == ChangeKind::named_as_next) continue;
    change.thread = threads.of(tracker.task_at(change.pid, change.tid, change.moment));
  }
  for (ThreadChange& change : changes) {
    if (change.kind != ChangeKind::named_as_next) continue;
    const TaskId task = tracker.find_task(change.tid, change.moment);
    if (task != no_id<TaskId>) change.thread = threads.of(task);
  }
}

void add_sampled_changes(const Profile& profile, const WallEvents& events,
                         std::vector<ThreadChange>& changes) {
  for (const TimedSample& sample : profile.samples) {
    const Context& context = profile.context_of(sample.row);
    const bool runs = profile.events[context.event].shows_running;
    if (!runs && (events.at_switch == nullptr || context.event != events.at_switch->id)) continue;
    changes.push_back(
        {.moment = {sample.time},
         .pid = context.pid,
         .tid = context.tid,
         .cpu = context.cpu,
         .kind = runs ? ChangeKind::sampled : ChangeKind::sampled_at_switch,
         .row = sample.row,
         .nanoseconds = runs && events.has_clock() ? static_cast<uint64_t>(sample.weight) : 0,
         .thread = sample.thread});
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
  const auto is_one_of_many = [&](const TimedSample& sample) {
    return profile.context_of(sample.row).event == events.at_switch->id &&
           (sample.time == 0 || sample.weight > 1);
  };
  if (events.at_switch == nullptr || std::ranges::any_of(profile.samples, is_one_of_many)) {
    throw Error::in_file(profile.metadata.file,
                         fmt::format("{0} needs the time of every context switch; record them with "
                                     "`proflens record {0}`, or {1}",
                                     Option::wall, wall_recipe));
  }
  if (events.running == nullptr && !has(ChangeKind::named_as_next)) {
    diagnostics.warn(profile.metadata.file +
                     ": nothing shows when threads ran, so that time counts as waiting; use " +
                     std::string(wall_recipe));
  }
}

}  // namespace

void add_intervals(Profile& profile, std::vector<ThreadChange> changes, ProcessTracker& tracker,
                   ThreadNumbers& threads, bool with_stacks, Diagnostics& diagnostics) {
  ProfileMetadata& metadata = profile.metadata;
  const WallEvents events(*metadata.perf);
  for (const PerfEvent& event : metadata.perf->events) {
    profile.events[event.id].shows_running = events.shows_running(event.attribute);
  }
  find_threads(changes, tracker, threads);
  add_sampled_changes(profile, events, changes);
  require_switches(profile, events, changes, diagnostics);
  if (changes.empty()) return;
  const auto time_of = [](const ThreadChange& change) { return change.moment.time; };
  const auto [first, last] = std::ranges::minmax(changes, {}, time_of);
  metadata.has_times = true;
  metadata.first_time = time_of(first);
  metadata.duration_ns = time_of(last) - time_of(first);

  // A CPU that idles is no thread that runs or waits.
  std::erase_if(changes, [](const ThreadChange& change) {
    return change.tid <= 0 || change.thread == no_id<ThreadId>;
  });
  std::ranges::stable_sort(changes, {}, [](const ThreadChange& change) {
    return std::tuple(change.thread, change.moment.time, change.kind);
  });
  IntervalMaker maker(profile, tracker, with_stacks, events);
  for (auto start = changes.begin(); start != changes.end();) {
    const auto end = std::find_if(start, changes.end(), [&](const ThreadChange& change) {
      return change.thread != start->thread;
    });
    maker.add_thread({start, end});
    start = end;
  }
  if (maker.has_wait_without_stack() && events.at_switch == nullptr &&
      metadata.perf->recording_id() == 0) {
    diagnostics.note(metadata.file + " has no stacks for its waits, which show as [blocked]; use " +
                     std::string(wall_recipe));
  }
}

}  // namespace proflens
