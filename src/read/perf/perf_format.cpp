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

// Settles what depends on the recording.
ReadOptions options_for_recording(ReadOptions options, const PerfHeader& header) {
  if (options.intervals) {
    options.labels = false;  // a wait has labels of its own
    return options;
  }
  if (options.branches == BranchUse::none && header.is_recorded_for_branches())
    options.branches = options.branches_if_recorded;
  if (options.trace_if_only_tracepoints && header.has_only_tracepoints())
    (options.raw_trace ? options.labels : options.trace_text) = true;
  // So that an address without a name stays as it was at run time.
  if (takes_branches_as_samples(options)) options.stacks = true;
  // The sampled address stands before the branches, so it replaces the first entry of the chain.
  if (options.branches == BranchUse::in_stacks) options.recorded_chains = false;
  return options;
}

void note_what_is_skipped(const PerfHeader& header, Diagnostics& diagnostics) {
  if (header.record_counts.contains(RecordType::auxtrace)) {
    diagnostics.note(header.file + ": the hardware trace is skipped, as by perf's --no-itrace");
  }
  if (header.feature_text(Feature::os_release).empty()) {
    diagnostics.note(header.file +
                     " does not say where it was recorded; files on this machine are trusted");
  }
}

// `perf record -k` notes the date and the samples' clock at one moment. Without that there is only
// the file's date, which is the recording's end.
int64_t start_date(const PerfHeader& header, const ProfileMetadata& metadata) {
  constexpr size_t clock_data_bytes = 24;
  uint64_t date = (header.modified_seconds * uint64_t{1'000'000'000}) - metadata.duration_ns;
  if (auto clocks = header.feature(Feature::clock_data);
      clocks && clocks->remaining() >= clock_data_bytes && metadata.has_times) {
    clocks->skip(8);  // its version, and which clock it is
    date = clocks->u64();
    date += metadata.first_time - clocks->u64();
  }
  return std::max<int64_t>(static_cast<int64_t>(date), 0);
}

Match detect_perf_data(Input& input) {
  return is_perf_recording(input) ? Match::certain : Match::no;
}

class PerfReader {
 public:
  PerfReader(Input& input, const ReadContext& context)
      : recording_(input, context.diagnostics),
        header_(*recording_.header()),
        read_options_(options_for_recording(context.read_options, header_)),
        context_{.read_options = read_options_,
                 .binaries = context.binaries,
                 .diagnostics = context.diagnostics,
                 .jobs = context.jobs,
                 .take_part = context.take_part},
        switches_(header_),
        user_frames_(context_, header_.order),
        scanner_(recording_, read_options_, context.diagnostics, context.jobs) {}

  Profile read() {
    if (context_.read_options.intervals) {
      scanner_.log_switches_to(switches_);
    } else if (context_.take_part) {
      scanner_.stop_at_checkpoints([this](uint64_t complete_before) {
        context_.take_part(collected_profile(complete_before), complete_before);
        start_collecting();
      });
    }
    start_collecting();
    scanner_.run(
        [this](unsigned worker, const SampleBatch& batch) { collector_->add(worker, batch); });
    Profile profile = collected_profile(UINT64_MAX);
    note_what_is_skipped(header_, context_.diagnostics);
    report_early_ends(user_frames_.counts(), profile.metadata, context_.diagnostics);
    return profile;
  }

 private:
  void start_collecting() { collector_.emplace(context_, user_frames_, header_); }

  Profile collected_profile(uint64_t complete_before) {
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
    profile.metadata.has_stacks |= read_options_.branches == BranchUse::in_stacks;
    profile.details.rows_are_branches = takes_branches_as_samples(read_options_);
    if (profile.details.rows_are_branches) profile.metadata.has_stacks = false;
    scanner_.listed_records().take_before(complete_before, scanner_.tracker(), profile);
    profile.metadata.file = header_.file;
    profile.metadata.perf = recording_.header();
    if (context_.read_options.intervals) {
      add_intervals(profile, switches_.take(), scanner_.tracker(), threads,
                    context_.read_options.stacks, context_.diagnostics);
      add_wakers(profile, switches_.wakeups());
    }
    // Last, since waits may begin before the first sample.
    profile.metadata.wall_clock_ns = start_date(header_, profile.metadata);
    return profile;
  }

  Recording recording_;
  const PerfHeader& header_;
  const ReadOptions read_options_;
  const ReadContext context_;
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
