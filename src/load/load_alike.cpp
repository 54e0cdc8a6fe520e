#include "load/load_alike.h"

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "load/bundle_archive.h"
#include "read/perf/recording.h"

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

}  // namespace proflens
