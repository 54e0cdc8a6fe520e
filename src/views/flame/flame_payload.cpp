#include "views/flame/flame_payload.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "render/json.h"
#include "render/payload.h"

namespace proflens {
namespace {

constexpr int flame_deflate_level = 1;
constexpr size_t max_searched_frames = 4'000'000;  // about 5 MB of the file

// A search asks only which functions a stack has, so those that recur in it are left out. For each
// stack in turn, the columns have how many it shares with the one before, how many follow, those
// functions, and its weight. Empty if they are too many.
std::string stack_columns(const PathProfile& paths) {
  const CallTree& tree = paths.tree;
  const PathWeights weights(paths, 0);
  std::vector<uint64_t> shared;
  std::vector<uint64_t> lengths;
  std::vector<uint64_t> functions;
  std::vector<uint64_t> stack_weights;
  std::vector<CallNodeId> trail;  // the outermost call of each function on the current path
  IdVector<FunctionKeyId, uint8_t> is_on_trail(paths.function_keys.size());
  size_t written = 0;  // of the trail
  size_t next = 1;
  for (const LeafId leaf : tree.leaves.ids()) {
    while (!trail.empty() && index_of(tree.end[trail.back()]) <= next) {
      is_on_trail[tree.function_key[trail.back()]] = 0;
      trail.pop_back();
    }
    written = std::min(written, trail.size());
    for (; next <= index_of(tree.leaves[leaf]); ++next) {
      const auto path = id_at<CallNodeId>(next);
      if (std::exchange(is_on_trail[tree.function_key[path]], 1) == 0) trail.push_back(path);
    }
    if (weights.self(leaf) == 0) continue;
    shared.push_back(written);
    lengths.push_back(trail.size() - written);
    stack_weights.push_back(weights.self(leaf));
    for (; written < trail.size(); ++written)
      functions.push_back(index_of(tree.function_key[trail[written]]));
    if (functions.size() > max_searched_frames) return "";
  }
  std::string columns;
  for (const auto* column : {&shared, &lengths, &functions, &stack_weights})
    append_column(columns, *column);
  return columns;
}

}  // namespace

std::string flame_payload(const PathProfile& paths, const FlamePicture& picture) {
  const std::string columns = picture.pruned ? stack_columns(paths) : "";
  IdVector<FunctionKeyId, uint8_t> is_needed(paths.function_keys.size(), columns.empty() ? 0 : 1);
  for (const FlameBox& box : picture.boxes) is_needed[box.function_key] = 1;
  const auto function_json = [&](FunctionKeyId id) -> Json {
    const std::string name = is_needed[id] != 0 ? printable(paths.function_keys[id].name) : "";
    return {{"name", name}, {"label", label_parts(name)}};
  };
  const Json data{{"total", paths.series[0].total},
                  {"pruned", picture.pruned},
                  {"hasStacks", !columns.empty()}};
  return packed_payload(json_text(data, "routines", paths.function_keys.ids(), function_json),
                        columns, flame_deflate_level);
}

}  // namespace proflens
