#include "views/cover/callee_splits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace proflens {
namespace {

using CalleeSpan = std::span<const CalleeShare>;

// Removes the leading callees whose field has this value.
CalleeSpan take_callees(CalleeSpan& callees, uint64_t CalleeShare::* field, uint64_t value) {
  size_t count = 0;
  while (count < callees.size() && callees[count].*field == value) ++count;
  const CalleeSpan taken = callees.first(count);
  callees = callees.subspan(count);
  return taken;
}

uint64_t lowest_first(CalleeSpan a, CalleeSpan b, uint64_t CalleeShare::* field) {
  return std::min(a.empty() ? UINT64_MAX : a.front().*field,
                  b.empty() ? UINT64_MAX : b.front().*field);
}

double fraction_gap(CalleeSpan a, CalleeSpan b) {
  const auto add = [](double sum, const CalleeShare& callee) { return sum + callee.fraction; };
  return std::abs(std::accumulate(a.begin(), a.end(), 0.0, add) -
                  std::accumulate(b.begin(), b.end(), 0.0, add));
}

double same_named_gap(CalleeSpan a, CalleeSpan b) {
  constexpr auto file = &CalleeShare::file;
  if (lowest_first(a, b, file) == 0) return fraction_gap(a, b);
  double gap = 0;
  while (!a.empty() || !b.empty()) {
    const uint64_t next = lowest_first(a, b, file);
    gap += fraction_gap(take_callees(a, file, next), take_callees(b, file, next));
  }
  return gap;
}

}  // namespace

CalleeSplits::CalleeSplits(const KeyedFlatProfile& functions, const FlatProfile& calls)
    : by_name_(std::ranges::all_of(calls.calls, [&](const FlatCall& call) {
        return calls.entries[call.caller].file == StringId{};
      })) {
  const FlatProfile& weights = functions.flat_profile();
  IdVector<EntryId, double> inclusive(weights.entries.size());
  for (const EntryId id : weights.entries.ids()) {
    const EntryId owner = by_name_ ? functions.index().first_named(weights.entries[id].name) : id;
    inclusive[owner] += static_cast<double>(weights.entries[id].inclusive);
  }
  const double scale = std::pow(10.0, weights.sample_type.decimals - calls.sample_type.decimals);

  std::vector<std::pair<EntryId, CalleeShare>> owned;
  owned.reserve(calls.calls.size());
  for (const FlatCall& call : calls.calls) {
    const FlatEntry& caller = calls.entries[call.caller];
    const FlatEntry& callee = calls.entries[call.callee];
    if (caller.name == callee.name && (by_name_ || caller.file == callee.file)) continue;
    const EntryId owner = owner_of(functions, calls, call.caller);
    if (owner == no_id<EntryId> || inclusive[owner] <= 0) continue;
    owned.push_back({owner,
                     {Hash{}(calls.strings[callee.name]),
                      callee.file == StringId{} ? 0 : Hash{}(calls.strings[callee.file]),
                      scale * static_cast<double>(call.weight) / inclusive[owner]}});
  }
  std::ranges::sort(owned, {}, [](const auto& item) {
    return std::tuple(item.first, item.second.name, item.second.file, item.second.fraction);
  });
  starts_.resize(weights.entries.size() + 1);
  callees_.reserve(owned.size());
  for (const auto& [owner, callee] : owned) {
    ++starts_[index_of(owner) + 1];
    callees_.push_back(callee);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

EntryId CalleeSplits::owner_of(const KeyedFlatProfile& functions, const FlatProfile& calls,
                               EntryId caller) const {
  const StringPool& strings = functions.flat_profile().strings;
  const auto same_text = [&](StringId id) {
    return &calls.strings == &strings ? std::optional(id) : strings.find(calls.strings[id]);
  };
  const auto name = same_text(calls.entries[caller].name);
  if (!name) return no_id<EntryId>;
  if (by_name_ || !functions.has_files()) return functions.index().first_named(*name);
  const auto file = same_text(calls.entries[caller].file);
  return file ? functions.index().find(*name, *file) : no_id<EntryId>;
}

std::span<const CalleeShare> CalleeSplits::of(const KeyedFlatProfile& functions, EntryId id) const {
  const size_t owner = index_of(
      by_name_ ? functions.index().first_named(functions.flat_profile().entries[id].name) : id);
  return std::span(callees_).subspan(starts_[owner], starts_[owner + 1] - starts_[owner]);
}

double split_distance(std::span<const CalleeShare> a, std::span<const CalleeShare> b) {
  constexpr auto name = &CalleeShare::name;
  double distance = 1;
  while (!a.empty() || !b.empty()) {
    const uint64_t next = lowest_first(a, b, name);
    distance += same_named_gap(take_callees(a, name, next), take_callees(b, name, next));
  }
  return distance;
}

}  // namespace proflens
