// A benchmark is often built in another checkout than the fleet's programs.
#pragma once

#include <map>
#include <string>

#include "views/match/compared_summary.h"

namespace proflens {

// The beginnings of paths: the benchmark's, and the fleet's in its place.
using FolderMoves = std::multimap<std::string, std::string>;

// A folder is another if two functions or more would match but for it. One may be chance.
FolderMoves find_moved_folders(const FlatProfile& benchmark, const KeyedFlatProfile& fleet);
// Moves only files that the fleet has in the one place and not in the other.
void move_folders(const FolderMoves& moves, const KeyedFlatProfile& fleet, FlatProfile& benchmark);

}  // namespace proflens
