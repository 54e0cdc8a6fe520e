#include "load/load_many.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "exec/parallel.h"
#include "exec/progress.h"
#include "load/bundle_archive.h"
#include "perf_data/recording.h"
#include "query/merge/merge.h"
#include "query/merge/scale.h"

namespace proflens {
namespace {

// Recordings bring no frames of their own, and are too large to keep waiting, so they come last.
enum class LoadingTurn : uint8_t { may_bring_frames, bundle, recording };

LoadingTurn loading_turn(const std::string& path) {
  // Looking into a pipe would use it up.
  if (path == "-" || (!is_regular_file(path) && !std::filesystem::is_directory(path))) {
    return LoadingTurn::may_bring_frames;
  }
  Input input = Input::open(path);
  if (is_perf_recording(input)) return LoadingTurn::recording;
  return is_bundle(input) ? LoadingTurn::bundle : LoadingTurn::may_bring_frames;
}

bool brings_inlined_frames(const UnfinishedInput& input) {
  const auto* profile = std::get_if<Profile>(&input.data);
  return profile != nullptr && profile->has_inlined_frames();
}

Needs with_all_inlines(Needs needs) {
  needs.inlines = true;
  needs.inlines_only_unwound = false;
  return needs;
}

// The sum of a run of inputs.
class MergedRun {
 public:
  void add(ProfileOrSummary data) {
    if (const auto* profile = std::get_if<Profile>(&data)) {
      profiles_.add(*profile);
    } else if (listing_) {
      add_summary(*listing_, std::get<Summary>(data));
    } else {
      listing_ = std::get<Summary>(std::move(data));
    }
  }
  ProfileOrSummary finish() && {
    if (listing_) return *std::move(listing_);
    return std::move(profiles_).finish();
  }

 private:
  ProfileMerger profiles_;
  std::optional<Summary> listing_;
};

// What every input must be like. Checking each against the first input, and not against the first
// of its run, keeps an error the same whatever the number of threads.
struct InputKind {
  explicit InputKind(const ProfileOrSummary& data) {
    if (const auto* profile = std::get_if<Profile>(&data)) {
      file = profile->origin.file;
      measure = profile->measures[profile->measure];
      if (profile->origin.period_measure.name != "samples")
        event = profile->origin.period_measure.name;
    } else {
      file = std::get<Summary>(data).file;
      measure = std::get<Summary>(data).measure;
      is_listing = true;
    }
  }

  void require_like(const InputKind& first) const {
    if (is_listing != first.is_listing) {
      throw Error::in_file(
          is_listing ? file : first.file,
          fmt::format("it has only totals for each function, which cannot be added to the samples "
                      "of {}",
                      is_listing ? first.file : file));
    }
    require_common_measure(first.measure, first.file, measure, file);
    if (!event.empty() && !first.event.empty() && event != first.event) {
      throw Error::in_file(
          file, fmt::format("its samples of {} cannot be added to the samples of {} in {}", event,
                            first.event, first.file));
    }
  }

  std::string file;
  Measure measure;
  std::string event;  // what was sampled; empty when unknown
  bool is_listing = false;
};

void insert_measure_names(const ProfileOrSummary& data, std::set<std::string>& names) {
  if (const auto* profile = std::get_if<Profile>(&data)) {
    for (const Measure& measure : profile->measures) names.insert(measure.name);
  }
}

}  // namespace

void load_alike(std::span<const ComparedInput> inputs, Needs needs,
                const std::function<void(size_t, ProfileOrSummary)>& take) {
  std::vector<std::pair<LoadingTurn, size_t>> order;
  order.reserve(inputs.size());
  for (const ComparedInput& input : inputs)
    order.emplace_back(loading_turn(input.path), order.size());
  std::ranges::sort(order);

  const auto finish = [&](size_t index, UnfinishedInput& input) {
    take(index, inputs[index].loader->finish(std::move(input), needs));
  };
  std::vector<std::pair<size_t, UnfinishedInput>> waiting;
  for (const auto& [turn, index] : order) {
    const bool is_early = turn == LoadingTurn::may_bring_frames;  // so it may yet need them
    UnfinishedInput input =
        inputs[index].loader->read(inputs[index].path, is_early ? with_all_inlines(needs) : needs);
    if (brings_inlined_frames(input)) needs = with_all_inlines(needs);
    if (is_early && (!needs.inlines || needs.inlines_only_unwound) && input.awaits_symbols()) {
      waiting.emplace_back(index, std::move(input));
    } else {
      finish(index, input);
    }
  }
  for (auto& [index, input] : waiting) finish(index, input);
}

ProfileOrSummary load_merged(Loader& loader, std::span<const std::string> paths, const Needs& needs,
                             Diagnostics& diagnostics) {
  refuse_repeated_standard_input(paths);
  const auto load_one = [&](size_t index) {
    ProfileOrSummary data = loader.load(paths[index], needs);
    if (auto* profile = std::get_if<Profile>(&data); profile != nullptr && !needs.all_events) {
      name_period_after_event(*profile);
    }
    return data;
  };
  ProfileOrSummary first = load_one(0);
  if (paths.size() == 1) return first;

  const InputKind kind(first);
  std::set<std::string> measure_names;
  insert_measure_names(first, measure_names);
  const size_t others = paths.size() - 1;
  std::vector<MergedRun> runs(std::min<size_t>(loader.options().jobs, others));
  runs.front().add(std::move(first));
  Progress progress("Merging", Progress::Unit::items, others);
  std::mutex shared;
  parallel_ranges(static_cast<unsigned>(runs.size()), others,
                  [&](size_t run, size_t begin, size_t end) {
                    for (size_t index = begin + 1; index <= end; ++index) {
                      ProfileOrSummary data = load_one(index);
                      InputKind(data).require_like(kind);
                      {
                        const std::scoped_lock lock(shared);
                        insert_measure_names(data, measure_names);
                        progress.advance(1);
                      }
                      runs[run].add(std::move(data));
                    }
                  });
  for (size_t step = 1; step < runs.size(); step *= 2) {
    parallel_for(loader.options().jobs, (runs.size() + step - 1) / (2 * step), [&](size_t pair) {
      runs[2 * step * pair].add(std::move(runs[(2 * step * pair) + step]).finish());
    });
  }

  ProfileOrSummary sum = std::move(runs.front()).finish();
  if (const auto* profile = std::get_if<Profile>(&sum)) {
    for (const Measure& measure : profile->measures) measure_names.erase(measure.name);
  }
  for (const std::string& name : measure_names) {
    diagnostics.note(
        fmt::format("{} is left out, since not all inputs have it in like units", printable(name)));
  }
  return sum;
}

}  // namespace proflens
