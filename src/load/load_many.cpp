#include "load/load_many.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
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

// Each is loaded on many threads too, and takes its own memory.
constexpr unsigned max_loaded_at_once = 8;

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

void load_in_turns(std::span<const ComparedInput> inputs, ReadOptions read_options,
                   const std::function<void(size_t, AnyProfile)>& take) {
  // An address means another function in another build.
  read_options.function_bounds = inputs.front().loader->options().function_bounds;
  std::map<LoadingTurn, std::vector<size_t>> turns;
  for (size_t index = 0; index < inputs.size(); ++index) {
    turns[loading_turn(inputs[index].path)].push_back(index);
  }
  const unsigned jobs = std::min(inputs.front().loader->options().jobs, max_loaded_at_once);
  const auto finish = [&](size_t index, UnfinishedInput input) {
    take(index, inputs[index].loader->finish(std::move(input), read_options));
  };
  const auto read = [&](size_t index, const ReadOptions& options) {
    return inputs[index].loader->read(inputs[index].path, options);
  };

  // One that lacks names must wait to learn whether any other brings inlined frames.
  const std::vector<size_t>& early = turns[LoadingTurn::may_bring_frames];
  std::vector<std::optional<UnfinishedInput>> waiting(early.size());
  std::atomic<bool> any_brings_frames = false;
  parallel_for(jobs, early.size(), [&](size_t at) {
    UnfinishedInput input = read(early[at], with_all_inlines(read_options));
    if (brings_inlined_frames(input)) any_brings_frames = true;
    if (input.awaits_symbols()) {
      waiting[at] = std::move(input);
    } else {
      finish(early[at], std::move(input));
    }
  });
  if (any_brings_frames) read_options = with_all_inlines(read_options);
  for (const size_t index : turns[LoadingTurn::bundle]) {
    UnfinishedInput input = read(index, read_options);
    if (brings_inlined_frames(input)) read_options = with_all_inlines(read_options);
    finish(index, std::move(input));
  }
  parallel_for(jobs, early.size(), [&](size_t at) {
    if (auto input = std::exchange(waiting[at], std::nullopt)) finish(early[at], *std::move(input));
  });
  const std::vector<size_t>& recordings = turns[LoadingTurn::recording];
  parallel_for(jobs, recordings.size(),
               [&](size_t at) { finish(recordings[at], read(recordings[at], read_options)); });
}

}  // namespace

void load_alike(std::span<const ComparedInput> inputs, const ReadOptions& read_options,
                const std::function<void(size_t, AnyProfile)>& take) {
  if (inputs.empty()) return;
  inputs.front().loader->diagnostics().show_after(
      [&] { load_in_turns(inputs, read_options, take); });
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
