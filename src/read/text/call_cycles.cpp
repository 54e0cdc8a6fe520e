#include "read/text/call_cycles.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace proflens {
namespace {

// Gives one number to entries that can each reach the others by calls.
std::vector<size_t> number_call_cycles(const FlatProfile& flat_profile) {
  boost::adjacency_list<> graph(flat_profile.entries.size());
  for (const FlatCall& call : flat_profile.calls) {
    if (call.weight > 0) add_edge(index_of(call.caller), index_of(call.callee), graph);
  }
  std::vector<size_t> cycle_of(flat_profile.entries.size());
  boost::strong_components(graph, cycle_of.data());
  return cycle_of;
}

}  // namespace

void set_inclusive_from_calls(FlatProfile& flat_profile) {
  IdVector<EntryId, Weight> of_calls(flat_profile.entries.size());
  IdVector<EntryId, uint8_t> is_called(flat_profile.entries.size());
  for (const auto& [caller, callee, weight] : flat_profile.calls) {
    add_weight(flat_profile.entries[callee].inclusive, weight);
    add_weight(of_calls[caller], weight);
    is_called[callee] = 1;
  }
  for (const EntryId id : flat_profile.entries.ids()) {
    FlatEntry& entry = flat_profile.entries[id];
    if (is_called[id] == 0) add_weight(entry.inclusive = of_calls[id], entry.self);
    entry.inclusive = std::max(entry.self, std::min(entry.inclusive, flat_profile.total));
  }
  flat_profile.has_calls = flat_profile.has_inclusive = !flat_profile.calls.empty();
}

size_t bound_mutual_recursion(FlatProfile& flat_profile) {
  // Calls into a cycle, and calls out of it, are never nested in one another.
  struct Crossing {
    Weight entering = 0;
    Weight leaving = 0;  // with the function's own weight
    bool is_in_cycle = false;
  };
  const std::vector<size_t> cycle_of = number_call_cycles(flat_profile);
  IdVector<EntryId, Crossing> crossings(flat_profile.entries.size());
  for (const auto& [caller, callee, weight] : flat_profile.calls) {
    if (cycle_of[index_of(caller)] == cycle_of[index_of(callee)]) {
      crossings[callee].is_in_cycle = true;
    } else {
      add_weight(crossings[callee].entering, weight);
      add_weight(crossings[caller].leaving, weight);
    }
  }
  std::vector<Weight> cycle_weights(flat_profile.entries.size());
  for (const EntryId id : flat_profile.entries.ids()) {
    add_weight(crossings[id].leaving, flat_profile.entries[id].self);
    add_weight(cycle_weights[cycle_of[index_of(id)]], crossings[id].leaving);
  }
  size_t unknown = 0;
  for (const EntryId id : flat_profile.entries.ids()) {
    if (!crossings[id].is_in_cycle) continue;
    FlatEntry& entry = flat_profile.entries[id];
    const Weight most = std::min(entry.inclusive, cycle_weights[cycle_of[index_of(id)]]);
    const Weight least = std::max(crossings[id].entering, crossings[id].leaving);
    entry.inclusive = std::max(entry.self, std::min(least, flat_profile.total));
    entry.knows_inclusive = least >= most;
    unknown += entry.knows_inclusive ? 0 : 1;
  }
  return unknown;
}

}  // namespace proflens
