// Deep stacks share long beginnings, which a plain sort would compare again and again. This merge
// sort keeps with each path how much it shares with the one before, and so reads a name only once.
#include "query/named_stacks.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/parallel.h"
#include "query/frame_weights.h"

namespace proflens {
namespace {

using NamedPath = NamedStacks::Path;

// Fills `names`, and returns the index there of each function's name, then that of "[unknown]".
std::vector<uint32_t> rank_frame_names(const Profile& profile, const FrameNamer& namer,
                                       std::vector<std::string>& names) {
  std::vector<std::string> texts;
  texts.reserve(profile.functions.size() + 1);
  for (const Function& function : profile.functions) {
    texts.push_back(namer(profile.strings[function.name], profile.strings[function.file]));
  }
  texts.push_back(namer("[unknown]", ""));
  std::vector<uint32_t> order(texts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t index) -> std::string_view { return texts[index]; });
  std::vector<uint32_t> ranks(texts.size());
  for (const uint32_t index : order) {
    if (names.empty() || names.back() != texts[index]) names.push_back(std::move(texts[index]));
    ranks[index] = static_cast<uint32_t>(names.size() - 1);
  }
  return ranks;
}

// Gives each frame of a location with inlined calls a step of its own.
class StepMaker {
 public:
  StepMaker(const Profile& profile, const std::vector<uint32_t>& ranks, NamedStacks& stacks)
      : profile_(profile), memory_(stacks.memory), first_inlined_(profile.locations.size()) {
    auto& names = stacks.name_of_step;
    names.resize(profile.locations.size());
    unknown_ = names.add(ranks.back());
    for (const LocationId id : profile.locations.ids()) {
      const auto frames = profile.frames_of(id);
      names[id] = frames.empty() ? ranks.back() : ranks[index_of(frames.back().function)];
      if (frames.size() < 2) continue;
      has_inlines_ = true;
      first_inlined_[id] = static_cast<uint32_t>(names.size());
      for (const Frame& frame : frames.first(frames.size() - 1)) {
        names.add(ranks[index_of(frame.function)]);
      }
    }
  }

  Stack steps_of(Stack stack) {
    if (stack.empty()) return memory_.copy(Stack(&unknown_, 1));
    if (!has_inlines_) return stack;
    steps_.clear();
    for (const LocationId id : stack) {
      if (first_inlined_[id] != 0) {
        for (uint32_t frame = 0; frame + 1 < profile_.locations[id].frame_count; ++frame) {
          steps_.push_back(id_at<LocationId>(first_inlined_[id] + frame));
        }
      }
      steps_.push_back(id);
    }
    return steps_.size() == stack.size() ? stack : memory_.copy<LocationId>(steps_);
  }

 private:
  const Profile& profile_;
  Arena& memory_;
  IdVector<LocationId, uint32_t> first_inlined_;  // a step, or 0 for none
  LocationId unknown_{};
  bool has_inlines_ = false;
  std::vector<LocationId> steps_;
};

uint32_t sort_key_at(const NamedStacks& stacks, const NamedPath& path, size_t depth) {
  return depth < path.steps.size() ? stacks.name_at(path, depth) + 1 : 0;
}

// Both say what they share with the path last put out. Afterwards the later one says what it
// shares with the earlier.
bool path_goes_first(const NamedStacks& stacks, NamedPath& left, NamedPath& right) {
  if (left.shared != right.shared) return left.shared > right.shared;
  if (left.next != right.next || left.next == 0) return left.next <= right.next;
  const size_t most = std::min(left.steps.size(), right.steps.size());
  uint32_t depth = left.shared + 1;
  while (depth < most && stacks.name_at(left, depth) == stacks.name_at(right, depth)) ++depth;
  const bool is_first = sort_key_at(stacks, left, depth) <= sort_key_at(stacks, right, depth);
  NamedPath& later = is_first ? right : left;
  later.shared = depth;
  later.next = sort_key_at(stacks, later, depth);
  return is_first;
}

void sort_paths(const NamedStacks& stacks, std::span<NamedPath> paths, std::span<NamedPath> spare,
                unsigned jobs) {
  constexpr size_t worth_a_thread = 4096;
  if (paths.size() < 2) return;
  const size_t half = paths.size() / 2;
  if (jobs > 1 && half >= worth_a_thread) {
    parallel_ranges(2, paths.size(), [&](size_t part, size_t begin, size_t end) {
      sort_paths(stacks, paths.subspan(begin, end - begin), spare.subspan(begin),
                 part == 0 ? jobs / 2 : jobs - (jobs / 2));
    });
  } else {
    sort_paths(stacks, paths.first(half), spare, 1);
    sort_paths(stacks, paths.subspan(half), spare, 1);
  }
  std::ranges::copy(paths.first(half), spare.begin());
  for (size_t left = 0, right = half, target = 0; left < half; ++target) {
    const bool from_left =
        right == paths.size() || path_goes_first(stacks, spare[left], paths[right]);
    paths[target] = from_left ? spare[left++] : paths[right++];
  }
}

// Also drops those whose weights cancel.
void add_up_equal_paths(std::vector<NamedPath>& sorted) {
  size_t kept = 0;
  uint32_t shared = UINT32_MAX;  // with the last that was kept
  for (size_t index = 0; index < sorted.size();) {
    NamedPath path = sorted[index];
    for (++index; index < sorted.size() && sorted[index].next == 0; ++index) {
      add_weight(path.weight, sorted[index].weight);
    }
    shared = std::min(shared, path.shared);
    if (path.weight == 0) continue;
    path.shared = std::exchange(shared, UINT32_MAX);
    sorted[kept++] = path;
  }
  sorted.resize(kept);
}

}  // namespace

NamedStacks name_stacks(const Profile& profile, const FrameNamer& namer, unsigned jobs) {
  NamedStacks stacks;
  StepMaker maker(profile, rank_frame_names(profile, namer, stacks.names), stacks);
  const StackWeights weights = weigh_stacks(profile);
  stacks.paths.reserve(weights.size());
  for (const StackId id : weights.ids()) {
    if (weights[id] == 0) continue;
    NamedPath path{maker.steps_of(profile.stacks[id]), weights[id]};
    path.next = sort_key_at(stacks, path, 0);
    stacks.paths.push_back(path);
  }
  std::vector<NamedPath> spare(stacks.paths.size());
  sort_paths(stacks, stacks.paths, spare, jobs);
  add_up_equal_paths(stacks.paths);
  return stacks;
}

}  // namespace proflens
