#include <fmt/core.h>

#include "read/format.h"
#include "read/perf/batch_workers.h"
#include "read/perf/jit_generations.h"
#include "read/perf/profile_collector.h"
#include "read/perf/scanner.h"
#include "read/perf/user_frames.h"
#include "read/perf/wall_time.h"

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

AnyProfile read_perf_data(Input& input, const ReadContext& asked) {
  const ReadOptions read_options =
      asked.wall ? read_options_for_wall_time(asked.read_options) : asked.read_options;
  const ReadContext context{read_options, asked.binaries, asked.diagnostics, asked.jobs};
  Recording recording(input, context.diagnostics);
  const PerfHeader& header = *recording.header();
  Scanner scanner(recording, context.read_options, context.diagnostics);
  SwitchLog switches(header);
  if (asked.wall) scanner.log_switches_to(switches);
  ProfileCollector collector(context, header.order);
  BatchWorkers workers(context.jobs, [&](unsigned worker, const SampleBatch& batch) {
    collector.add(worker, batch);
  });
  try {
    scanner.run(context.jobs, [&](SampleBatch batch) { workers.submit(std::move(batch)); });
  } catch (const Error&) {
    workers.finish();  // an error in an earlier sample comes first, as it would with one thread
    throw;
  }
  workers.finish();
  // A mapped page that a file has partly lost reads as zeros.
  for (const RecordSource& source : recording.sources()) {
    if (source.file != nullptr) source.file->require_size(source.end);
  }

  Profile profile;
  collector.finish(scanner.tracker(), profile);
  apply_jit_dumps(profile, header, context.binaries, context.diagnostics);
  scanner.describe(profile.metadata);
  describe_perf_events(header, profile);
  note_what_is_skipped(header, context.diagnostics);
  profile.metadata.file = header.file;
  profile.metadata.perf = recording.header();
  profile.metadata.wall_clock_ns = header.modified_seconds * 1'000'000'000;
  report_early_ends(collector.unwind_counts(), profile.metadata, context.diagnostics);
  if (asked.wall) weigh_by_wall_time(profile, switches.take(), scanner.tracker(), asked);
  return profile;
}

}  // namespace

extern const Format perf_format{"perf", detect_perf_data, read_perf_data};

}  // namespace proflens
