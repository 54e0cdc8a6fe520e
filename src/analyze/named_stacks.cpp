#include "analyze/named_stacks.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/parallel.h"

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

// Deep stacks share long beginnings, which are skipped a block at a time.
bool path_precedes(const NamedPath& left, const NamedPath& right) {
  constexpr size_t block = 8;
  const size_t most = std::min(left.names.size(), right.names.size());
  size_t at = 0;
  while (at + block <= most &&
         std::memcmp(&left.names[at], &right.names[at], block * sizeof(uint32_t)) == 0) {
    at += block;
  }
  while (at < most && left.names[at] == right.names[at]) ++at;
  return at < most ? left.names[at] < right.names[at] : left.names.size() < right.names.size();
}

void add_up_equal_paths(std::vector<NamedPath>& sorted) {
  size_t kept = 0;
  for (const NamedPath& path : sorted) {
    if (kept > 0 && std::ranges::equal(sorted[kept - 1].names, path.names)) {
      add_weight(sorted[kept - 1].weight, path.weight);
    } else {
      sorted[kept++] = path;
    }
  }
  sorted.resize(kept);
}

}  // namespace

NamedStacks name_stacks(const Profile& profile, const FrameNamer& namer, unsigned jobs) {
  NamedStacks result;
  const std::vector<uint32_t> ranks = rank_frame_names(profile, namer, result.names);
  constexpr uint32_t has_inlines = UINT32_MAX;
  IdVector<LocationId, uint32_t> only_name(profile.locations.size(), has_inlines);
  for (const LocationId id : only_name.ids()) {
    const auto frames = profile.frames_of(id);
    if (frames.size() == 1) only_name[id] = ranks[index_of(frames[0].function)];
  }
  IdVector<StackId, Weight> weights(profile.stacks.size());
  for (const RowId row : profile.rows.ids()) {
    add_weight(weights[profile.rows[row].stack], profile.weight_of(row));
  }

  std::vector<std::vector<NamedPath>> parts(jobs);
  std::vector<Arena> memories(jobs);
  parallel_ranges(jobs, weights.size(), [&](size_t part, size_t begin, size_t end) {
    std::vector<NamedPath> paths;
    Arena memory;
    std::vector<uint32_t> names;
    for (size_t index = begin; index < end; ++index) {
      const auto stack = id_at<StackId>(index);
      if (weights[stack] == 0) continue;
      names.clear();
      for (const LocationId id : profile.stacks[stack]) {
        if (only_name[id] != has_inlines) {
          names.push_back(only_name[id]);
          continue;
        }
        for (const Frame& frame : profile.frames_of(id))
          names.push_back(ranks[index_of(frame.function)]);
      }
      if (names.empty()) names.push_back(ranks.back());
      std::ranges::reverse(names);
      paths.push_back({memory.copy<uint32_t>(names), weights[stack]});
    }
    std::ranges::sort(paths, path_precedes);
    parts[part] = std::move(paths);
    memories[part] = std::move(memory);
  });

  for (size_t step = 1; step < jobs; step *= 2) {
    parallel_for(jobs, (jobs + step - 1) / (2 * step), [&](size_t pair) {
      const auto left = std::move(parts[2 * step * pair]);
      const auto right = std::move(parts[(2 * step * pair) + step]);
      std::vector<NamedPath> both(left.size() + right.size());
      std::ranges::merge(left, right, both.begin(), path_precedes);
      parts[2 * step * pair] = std::move(both);
    });
  }
  result.paths = std::move(parts.front());
  add_up_equal_paths(result.paths);
  std::erase_if(result.paths, [](const NamedPath& path) { return path.weight == 0; });
  for (Arena& memory : memories) result.memory.absorb(std::move(memory));
  return result;
}

}  // namespace proflens
