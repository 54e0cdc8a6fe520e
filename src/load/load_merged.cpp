#include "load/load_merged.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "select/merge.h"
#include "select/scale.h"

namespace proflens {
namespace {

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
