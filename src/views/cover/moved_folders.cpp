#include "views/cover/moved_folders.h"

#include <set>

#include "views/match/near_miss.h"

namespace proflens {
namespace {

constexpr size_t min_moved_functions = 2;
constexpr size_t max_namesakes_tried = 64;

}  // namespace

FolderMoves find_moved_folders(const FlatProfile& benchmark, const KeyedFlatProfile& fleet) {
  const StringPool& known = fleet.flat_profile().strings;
  std::map<std::pair<std::string_view, std::string_view>, std::set<StringId>> votes;
  for (const FlatEntry& entry : benchmark.entries) {
    const std::string_view file = benchmark.strings[entry.file];
    const auto name = known.find(file) ? std::nullopt : known.find(benchmark.strings[entry.name]);
    if (!name) continue;
    std::string_view closest;
    size_t longest = 0;
    EntryId id = fleet.index().first_named(*name);
    for (size_t tried = 0; id != no_id<EntryId> && tried < max_namesakes_tried; ++tried) {
      if (const size_t tail = common_path_tail(file, fleet.file(id)); tail > longest) {
        std::tie(longest, closest) = std::pair(tail, fleet.file(id));
      }
      id = fleet.index().next_same_named(id);
    }
    if (longest == 0) continue;
    votes[{file.substr(0, file.size() - longest), closest.substr(0, closest.size() - longest)}]
        .insert(entry.name);
  }
  FolderMoves moves;
  for (const auto& [folders, names] : votes) {
    if (names.size() >= min_moved_functions) moves.emplace(folders);
  }
  return moves;
}

void move_folders(const FolderMoves& moves, const KeyedFlatProfile& fleet, FlatProfile& benchmark) {
  if (moves.empty()) return;
  const StringPool& known = fleet.flat_profile().strings;
  HashMap<StringId, StringId> moved;
  const auto moved_file = [&](StringId id) {
    const std::string file(benchmark.strings[id]);
    if (known.find(file)) return id;
    for (const auto& [from, to] : moves) {
      if (file.starts_with(from) && known.find(to + file.substr(from.size()))) {
        return benchmark.strings.intern(to + file.substr(from.size()));
      }
    }
    return id;
  };
  for (FlatEntry& entry : benchmark.entries) {
    const auto [file, is_new] = moved.try_emplace(entry.file);
    if (is_new) file->second = moved_file(entry.file);
    entry.file = file->second;
  }
}

}  // namespace proflens
