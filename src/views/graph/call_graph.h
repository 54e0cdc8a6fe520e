// pprof's call graph: the rows of `tree` as nodes, and their calls as edges.
#pragma once

#include <functional>

#include "views/top/top_text.h"

namespace proflens {

// `weigh` makes the view of the input with the options that it is given.
TopView graph_view(const TopOptions& options,
                   const std::function<TopView(const TopOptions&)>& weigh);

// In Graphviz's language.
void write_dot(Output& out, const TopView& view, const TopHeading& heading);

}  // namespace proflens
