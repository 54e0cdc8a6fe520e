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
#include "exec/timings.h"
#include "load/bundle_archive.h"
#include "perf_data/recording.h"
#include "query/inlined_frames.h"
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

// The sum of a run of inputs.
class MergedRun {
 public:
  void add(AnyProfile data) {
    if (const auto* profile = std::get_if<Profile>(&data)) {
      profiles_.add(*profile);
    } else if (listing_) {
      add_flat_profile(*listing_, std::get<FlatProfile>(data));
    } else {
      listing_ = std::get<FlatProfile>(std::move(data));
    }
  }
  AnyProfile finish() && {
    if (listing_) return *std::move(listing_);
    return std::move(profiles_).finish();
  }

 private:
  ProfileMerger profiles_;
  std::optional<FlatProfile> listing_;
};

// What every input must be like. Checking each against the first input, and not against the first
// of its run, keeps an error the same whatever the number of threads.
struct InputKind {
  explicit InputKind(const AnyProfile& data) {
    if (const auto* profile = std::get_if<Profile>(&data)) {
      file = profile->metadata.file;
      sample_type = profile->sample_types[profile->sample_type];
      if (profile->metadata.period_sample_type.name != "samples")
        event = profile->metadata.period_sample_type.name;
    } else {
      file = std::get<FlatProfile>(data).file;
      sample_type = std::get<FlatProfile>(data).sample_type;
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
    require_common_sample_type(first.sample_type, first.file, sample_type, file);
    if (!event.empty() && !first.event.empty() && event != first.event) {
      throw Error::in_file(
          file, fmt::format("its samples of {} cannot be added to the samples of {} in {}", event,
                            first.event, first.file));
    }
  }

  std::string file;
  SampleType sample_type;
  std::string event;  // what was sampled; empty when unknown
  bool is_listing = false;
};

void insert_sample_type_names(const AnyProfile& data, std::set<std::string>& names) {
  if (const auto* profile = std::get_if<Profile>(&data)) {
    for (const SampleType& sample_type : profile->sample_types) names.insert(sample_type.name);
  }
}

}  // namespace

void load_alike(std::span<const ComparedInput> inputs, ReadOptions read_options,
                const std::function<void(size_t, AnyProfile)>& take) {
  // An address means another function in another build.
  read_options.function_bounds =
      !inputs.empty() && inputs.front().loader->options().function_bounds;
  std::vector<std::pair<LoadingTurn, size_t>> order;
  order.reserve(inputs.size());
  for (const ComparedInput& input : inputs)
    order.emplace_back(loading_turn(input.path), order.size());
  std::ranges::sort(order);

  const auto finish = [&](size_t index, UnfinishedInput& input) {
    take(index, inputs[index].loader->finish(std::move(input), read_options));
  };
  std::vector<std::pair<size_t, UnfinishedInput>> waiting;
  for (const auto& [turn, index] : order) {
    const bool is_early = turn == LoadingTurn::may_bring_frames;  // so it may yet need them
    UnfinishedInput input = inputs[index].loader->read(
        inputs[index].path, is_early ? with_all_inlines(read_options) : read_options);
    if (brings_inlined_frames(input)) read_options = with_all_inlines(read_options);
    if (is_early && (!read_options.inlines || read_options.inlines_only_unwound) &&
        input.awaits_symbols()) {
      waiting.emplace_back(index, std::move(input));
    } else {
      finish(index, input);
    }
  }
  for (auto& [index, input] : waiting) finish(index, input);
}

AnyProfile load_merged(Loader& loader, std::span<const std::string> paths,
                       const ReadOptions& read_options, Diagnostics& diagnostics) {
  refuse_repeated_standard_input(paths);
  const auto load_one = [&](size_t index) {
    AnyProfile data = loader.load(paths[index], read_options);
    if (auto* profile = std::get_if<Profile>(&data);
        profile != nullptr && !read_options.all_events) {
      name_period_after_event(*profile);
    }
    return data;
  };
  AnyProfile first = load_one(0);
  if (paths.size() == 1) return first;

  const Pass pass("merge");
  const InputKind kind(first);
  std::set<std::string> sample_type_names;
  insert_sample_type_names(first, sample_type_names);
  const size_t others = paths.size() - 1;
  std::vector<MergedRun> runs(std::min<size_t>(loader.options().jobs, others));
  runs.front().add(std::move(first));
  Progress progress("Merging", Progress::Unit::items, others);
  std::mutex shared;
  parallel_ranges(static_cast<unsigned>(runs.size()), others,
                  [&](size_t run, size_t begin, size_t end) {
                    for (size_t index = begin + 1; index <= end; ++index) {
                      AnyProfile data = load_one(index);
                      InputKind(data).require_like(kind);
                      {
                        const std::scoped_lock lock(shared);
                        insert_sample_type_names(data, sample_type_names);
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

  AnyProfile sum = std::move(runs.front()).finish();
  if (const auto* profile = std::get_if<Profile>(&sum)) {
    for (const SampleType& sample_type : profile->sample_types)
      sample_type_names.erase(sample_type.name);
  }
  for (const std::string& name : sample_type_names) {
    diagnostics.note(
        fmt::format("{} is left out, since not all inputs have it in like units", printable(name)));
  }
  return sum;
}

}  // namespace proflens
