// A list of files to add, each perhaps with labels of its own. These two say the same:
//
//   a.data service=web scale=40 recorded=2026-01-31        file,service,scale,recorded
//   b.data service=db                                      a.data,web,40,2026-01-31
//                                                          b.data,db,,
#pragma once

#include "fleet/add.h"

namespace proflens {

// What the list says of a file wins over `common`.
std::vector<AddedFile> read_file_list(const std::string& path, const StatedFacts& common);

}  // namespace proflens
