#include <fmt/core.h>

#include <optional>

#include "read/format.h"
#include "read/perf/intervals.h"
#include "read/perf/jit_generations.h"
#include "read/perf/profile_collector.h"
#include "read/perf/scanner.h"
#include "read/perf/user_frames.h"

namespace proflens {
namespace {

void describe_perf_events(const PerfHeader& header, Profile& profile) {
  for (const PerfEvent& event : header.events) {
    profile.events.add(
        {.name = event.name,
         .period_unit = event.attribute.is_clock() || event.is_off_cpu ? "nanoseconds" : "",
         .group_leader = event.group_leader,
         .group_name = event.group_name,
         .is_tracepoint = event.attribute.is_tracepoint()});
    profile.metadata.has_stacks |= event.has_callers();
    profile.metadata.has_thread_ids |= event.layout.tid >= 0;
  }
}

void note_what_is_skipped(const PerfHeader& header, Diagnostics& diagnostics) {
  const auto has_branches = [](const PerfEvent& event) {
    return event.attribute.has(SampleField::branch_stack) &&
           !event.attribute.has(BranchFlag::call_stack);
  };
  if (std::ranges::any_of(header.events, has_branches)) {
    diagnostics.note(header.file + ": branch stacks are skipped, as by perf's --no-branch-stack");
  }
  if (header.record_counts.contains(RecordType::auxtrace)) {
    diagnostics.note(header.file + ": the hardware trace is skipped, as by perf's --no-itrace");
  }
  if (header.feature_text(Feature::os_release).empty()) {
    diagnostics.note(header.file +
                     " does not say where it was recorded; files on this machine are trusted");
  }
}

Match detect_perf_data(Input& input) {
  return is_perf_recording(input) ? Match::certain : Match::no;
}

class PerfReader {
 public:
  PerfReader(Input& input, const ReadContext& context)
      : context_(context),
        recording_(input, context.diagnostics),
        header_(*recording_.header()),
        switches_(header_),
        user_frames_(context, header_.order),
        scanner_(recording_, context.read_options, context.diagnostics, context.jobs) {}

  Profile read() {
    if (context_.read_options.intervals) {
      scanner_.log_switches_to(switches_);
    } else if (context_.take_part) {
      scanner_.stop_at_checkpoints([this](uint64_t complete_before) {
        context_.take_part(collected_profile(), complete_before);
        start_collecting();
      });
    }
    start_collecting();
    scanner_.run(
        [this](unsigned worker, const SampleBatch& batch) { collector_->add(worker, batch); });
    Profile profile = collected_profile();
    note_what_is_skipped(header_, context_.diagnostics);
    report_early_ends(user_frames_.counts(), profile.metadata, context_.diagnostics);
    return profile;
  }

 private:
  void start_collecting() { collector_.emplace(context_, user_frames_, header_.order); }

  Profile collected_profile() {
    // A mapped page that a file has partly lost reads as zeros.
    for (const RecordSource& source : recording_.sources()) {
      if (source.file != nullptr) source.file->require_size(source.end);
    }
    Profile profile;
    ThreadNumbers threads(scanner_.tracker(), profile);
    collector_->finish(scanner_.tracker(), threads, profile);
    collector_.reset();
    apply_jit_dumps(profile, header_, context_.binaries, context_.diagnostics);
    scanner_.describe(profile.metadata);
    describe_perf_events(header_, profile);
    profile.metadata.file = header_.file;
    profile.metadata.perf = recording_.header();
    profile.metadata.wall_clock_ns = header_.modified_seconds * 1'000'000'000;
    if (context_.read_options.intervals) {
      add_intervals(profile, switches_.take(), scanner_.tracker(), threads,
                    context_.read_options.stacks, context_.diagnostics);
      add_wakers(profile, switches_.wakeups());
    }
    return profile;
  }

  const ReadContext& context_;
  Recording recording_;
  const PerfHeader& header_;
  SwitchLog switches_;
  UserFrameFinder user_frames_;
  std::optional<ProfileCollector> collector_;
  Scanner scanner_;  // last, since its tasks use the rest
};

AnyProfile read_perf_data(Input& input, const ReadContext& context) {
  return PerfReader(input, context).read();
}

}  // namespace

extern const Format perf_format{
    .name = "perf", .detect = detect_perf_data, .read = read_perf_data, .has_intervals = true};

}  // namespace proflens
