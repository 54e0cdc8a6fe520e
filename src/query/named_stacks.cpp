#include "query/named_stacks.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "query/chain_order.h"
#include "query/frame_weights.h"

namespace proflens {
namespace {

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

// Also drops those whose weights cancel.
std::vector<NamedStacks::Path> add_up_equal_chains(const ChainList& sorted,
                                                   const std::vector<uint32_t>& shared,
                                                   const StackWeights& weights) {
  std::vector<NamedStacks::Path> paths;
  paths.reserve(sorted.all.size());
  uint32_t with_last_kept = UINT32_MAX;
  for (size_t at = 0; at < sorted.all.size();) {
    NamedStacks::Path path{sorted.all[at].frames};
    with_last_kept = std::min(with_last_kept, shared[at]);
    do {
      add_weight(path.weight, weights[StackId{sorted.all[at].number}]);
      ++at;
    } while (at < sorted.all.size() && shared[at] == sorted.all[at].size());
    if (path.weight == 0) continue;
    path.shared = std::exchange(with_last_kept, UINT32_MAX);
    paths.push_back(path);
  }
  return paths;
}

}  // namespace

NamedStacks name_stacks(const Profile& profile, const FrameNamer& namer, unsigned jobs) {
  NamedStacks stacks;
  const FrameView frames(profile);
  const std::vector<uint32_t> ranks = rank_frame_names(profile, namer, stacks.names);
  ChainList chains{.labels = frames.map(ranks.back(), [&](FrameId id) {
    return ranks[index_of(frames[id].function)];
  })};
  const Callchain unknown(stacks.memory.copy<FrameId>(std::array{frames.missing()}));
  const StackWeights weights = weigh_stacks(profile);
  chains.all.reserve(weights.size());
  for (const StackId id : weights.ids()) {
    if (weights[id] == 0) continue;
    const Callchain chain = frames.chain(profile.stacks[id], stacks.memory);
    chains.all.push_back({.frames = chain.empty() ? unknown : chain.reversed(),
                          .number = static_cast<uint32_t>(id)});
  }
  const std::vector<uint32_t> shared = order_chains(chains, jobs);
  stacks.paths = add_up_equal_chains(chains, shared, weights);
  stacks.name_of_frame = std::move(chains.labels);
  return stacks;
}

}  // namespace proflens
