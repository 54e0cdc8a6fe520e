// pprof's `peek`: some functions with their true callers and callees.
#pragma once

#include "views/top/top.h"

namespace proflens {

// Drops no row and no call, so none passes over another function.
TopOptions options_for_peek(TopOptions options);
// Leaves listed only the row of that name or, without one, those that the text finds as a search.
// Throws if there are none.
void list_only(const std::string& sought, size_t max_rows, const std::string& file, TopView& view);

}  // namespace proflens
