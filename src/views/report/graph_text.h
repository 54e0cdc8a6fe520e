#pragma once

#include <string>

#include "views/report/call_graph.h"
#include "views/report/options.h"

namespace proflens {

// The lines under an entry, which weighs `entry_weight` of the event's `total`.
std::string call_graph_text(const ReportInput& input, const ReportStyle& style,
                            const CallGraphs& graphs, size_t line, Weight entry_weight,
                            Weight total);

}  // namespace proflens
