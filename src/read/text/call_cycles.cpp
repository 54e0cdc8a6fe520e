#include "read/text/call_cycles.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace proflens {
namespace {

// Gives one number to entries that can each reach the others by calls.
std::vector<size_t> number_call_cycles(const Summary& summary) {
  boost::adjacency_list<> graph(summary.entries.size());
  for (const SummaryCall& call : summary.calls) {
    if (call.weight > 0) add_edge(index_of(call.caller), index_of(call.callee), graph);
  }
  std::vector<size_t> cycle_of(summary.entries.size());
  boost::strong_components(graph, cycle_of.data());
  return cycle_of;
}

}  // namespace

void set_inclusive_from_calls(Summary& summary) {
  IdVector<EntryId, Weight> of_calls(summary.entries.size());
  IdVector<EntryId, uint8_t> is_called(summary.entries.size());
  for (const auto& [caller, callee, weight] : summary.calls) {
    add_weight(summary.entries[callee].inclusive, weight);
    add_weight(of_calls[caller], weight);
    is_called[callee] = 1;
  }
  for (const EntryId id : summary.entries.ids()) {
    SummaryEntry& entry = summary.entries[id];
    if (is_called[id] == 0) add_weight(entry.inclusive = of_calls[id], entry.self);
    entry.inclusive = std::max(entry.self, std::min(entry.inclusive, summary.total));
  }
  summary.has_calls = summary.has_inclusive = !summary.calls.empty();
}

size_t bound_mutual_recursion(Summary& summary) {
  // Calls into a cycle, and calls out of it, are never nested in one another.
  struct Crossing {
    Weight entering = 0;
    Weight leaving = 0;  // with the function's own weight
    bool is_in_cycle = false;
  };
  const std::vector<size_t> cycle_of = number_call_cycles(summary);
  IdVector<EntryId, Crossing> crossings(summary.entries.size());
  for (const auto& [caller, callee, weight] : summary.calls) {
    if (cycle_of[index_of(caller)] == cycle_of[index_of(callee)]) {
      crossings[callee].is_in_cycle = true;
    } else {
      add_weight(crossings[callee].entering, weight);
      add_weight(crossings[caller].leaving, weight);
    }
  }
  std::vector<Weight> cycle_weights(summary.entries.size());
  for (const EntryId id : summary.entries.ids()) {
    add_weight(crossings[id].leaving, summary.entries[id].self);
    add_weight(cycle_weights[cycle_of[index_of(id)]], crossings[id].leaving);
  }
  size_t unknown = 0;
  for (const EntryId id : summary.entries.ids()) {
    if (!crossings[id].is_in_cycle) continue;
    SummaryEntry& entry = summary.entries[id];
    const Weight most = std::min(entry.inclusive, cycle_weights[cycle_of[index_of(id)]]);
    const Weight least = std::max(crossings[id].entering, crossings[id].leaving);
    entry.inclusive = std::max(entry.self, std::min(least, summary.total));
    entry.knows_inclusive = least >= most;
    unknown += entry.knows_inclusive ? 0 : 1;
  }
  return unknown;
}

}  // namespace proflens
