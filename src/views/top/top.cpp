// One pass over the stacks weighs the rows. A second weighs calls, among the rows that are kept
// only; `top` needs it just for its "(inline)" marks, and so only for rows that can have one.
#include "views/top/top.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/option.h"
#include "query/frame_weights.h"
#include "query/summarize.h"
#include "views/top/top_waits.h"

namespace proflens {
namespace {

Weight size_of_weight(Weight weight) { return weight < 0 ? multiply_weight(weight, -1) : weight; }

Weight fraction_of_weight(Weight weight, double fraction) {
  const double part = std::abs(static_cast<double>(weight) * fraction);
  return part >= 0x1p63 ? INT64_MAX : static_cast<Weight>(part);
}

Weight total_of_sizes(const Profile& profile) {
  Weight total = 0;
  for (const Weight weight : profile.weights[profile.sample_type]) {
    add_weight(total, size_of_weight(weight));
  }
  for (const Event& event : profile.events) {
    if (event.filtered_out.empty()) continue;
    add_weight(total, size_of_weight(event.filtered_out[profile.sample_type]));
  }
  return total;
}

struct ChosenRows {
  IdVector<EntryId, EntryId> row_of_entry;  // no_id for an entry that was dropped
  Weight call_limit = 0;
};

// Fills view.rows. `idle` is a part of `weights`, or empty.
ChosenRows choose_rows(const TopNodes& nodes, const IdVector<EntryId, EntryWeight>& weights,
                       const IdVector<EntryId, EntryWeight>& idle, const TopOptions& options,
                       TopView& view) {
  Weight flat_sum = view.has_flat ? -view.idle : view.total;
  for (const EntryWeight& weight : weights) add_weight(flat_sum, weight.self);
  const Weight limit = fraction_of_weight(flat_sum, options.node_fraction);
  view.light_limit = fraction_of_weight(view.total - view.idle, options.node_fraction);

  const bool by_cum = options.by_cum || !view.has_flat;
  // Sizes are negated, so that plain tuple order puts the heaviest first.
  std::vector<std::tuple<Weight, Weight, std::string, Weight, EntryId>> ranked;
  for (const EntryId id : weights.ids()) {
    const Weight flat = size_of_weight(weights[id].self);
    const Weight cum = size_of_weight(weights[id].inclusive);
    if (flat == 0 && cum == 0) continue;
    if (cum < limit) {
      ++view.light_rows;
    } else {
      const EntryWeight ignored = idle.empty() ? EntryWeight{} : idle[id];
      ranked.emplace_back(by_cum ? ignored.inclusive - cum : ignored.self - flat,
                          by_cum ? -cum : -flat, nodes.label(id), by_cum ? -flat : -cum, id);
    }
  }
  std::ranges::sort(ranked);
  view.heavy_rows = ranked.size();
  if (options.chosen_labels != nullptr) {
    std::erase_if(ranked, [&](const auto& row) {
      return !options.chosen_labels->contains(std::get<std::string>(row));
    });
  }
  if (options.node_count > 0 && options.node_count < ranked.size()) {
    ranked.resize(options.node_count);
  }

  ChosenRows chosen{IdVector<EntryId, EntryId>(weights.size(), no_id<EntryId>),
                    fraction_of_weight(flat_sum, options.edge_fraction)};
  Weight flat_so_far = 0;
  for (auto& [busy, first, label, second, id] : ranked) {
    chosen.row_of_entry[id] = id_at<EntryId>(view.rows.size());
    add_weight(flat_so_far, weights[id].self);
    view.rows.push_back({std::move(label), weights[id].self, flat_so_far, weights[id].inclusive});
  }
  return chosen;
}

// The calls' ids are positions in view.rows.
void attach_calls(const std::vector<CallWeight>& calls, Weight limit, TopView& view) {
  view.light_call_limit = limit;
  for (const CallWeight& call : calls) {
    if (size_of_weight(call.weight) < limit) {
      ++view.light_calls;
      continue;
    }
    const size_t caller = index_of(call.caller);
    const size_t callee = index_of(call.callee);
    view.rows[callee].callers.push_back({caller, call.weight, call.inlined, call.is_indirect});
    view.rows[caller].callees.push_back({callee, call.weight, call.inlined, call.is_indirect});
  }
  const auto rank = [&](const TopCall& call) {
    return std::tuple(-size_of_weight(call.weight), std::string_view(view.rows[call.row].label),
                      call.row);
  };
  for (TopRow& row : view.rows) {
    std::ranges::sort(row.callers, {}, rank);
    std::ranges::sort(row.callees, {}, rank);
    if (std::ranges::any_of(row.callers, &TopCall::inlined)) {
      const bool always = std::ranges::all_of(row.callers, &TopCall::inlined);
      row.inlining = always ? Inlining::always : Inlining::partly;
    }
  }
}

IdVector<EntryId, uint8_t> rows_ever_inlined(const FrameView& frames,
                                             const EntryOfFrame& row_of_frame, size_t row_count) {
  IdVector<EntryId, uint8_t> inlined(row_count);
  for (const FrameId id : frames.ids()) {
    if (frames.is_inlined(id) && row_of_frame[id] != no_id<EntryId>) inlined[row_of_frame[id]] = 1;
  }
  return inlined;
}

std::vector<CallWeight> listed_calls(const FlatProfile& flat_profile, const TopNodes& nodes,
                                     const ChosenRows& chosen) {
  const auto row_of = [&](EntryId id) { return chosen.row_of_entry[nodes.entry_of_listed[id]]; };
  std::map<std::pair<EntryId, EntryId>, Weight> sums;
  for (const FlatCall& call : flat_profile.calls) {
    const EntryId caller = row_of(call.caller);
    const EntryId callee = row_of(call.callee);
    if (caller == no_id<EntryId> || callee == no_id<EntryId> || caller == callee) continue;
    add_weight(sums[{caller, callee}], call.weight);
  }
  std::vector<CallWeight> calls;
  calls.reserve(sums.size());
  for (const auto& [pair, weight] : sums) calls.push_back({pair.first, pair.second, weight, false});
  return calls;
}

}  // namespace

TopView top_view(const Profile& profile, const TopOptions& options) {
  TopView view{.sample_type = shown_sample_type(profile), .total = total_of_sizes(profile)};
  const FrameView frames(profile);
  TopNodes nodes = top_nodes(frames, options.granularity.value_or(TopGranularity::functions));
  const StackWeights stack_weights = weigh_stacks(profile);
  const auto weigh = [&](const StackWeights& weights) {
    return weigh_entries(frames, weights, nodes.entry_of_frame, nodes.entries.size(), options.jobs);
  };
  const Waits waits(profile);
  view.has_waits = waits.any() && !options.with_calls;
  const auto idle = view.has_waits ? weigh(weigh_idle_stacks(profile, waits, view))
                                   : IdVector<EntryId, EntryWeight>();
  const ChosenRows chosen = choose_rows(nodes, weigh(stack_weights), idle, options, view);

  EntryOfFrame row_of_frame = std::move(nodes.entry_of_frame);
  for (EntryId& entry : row_of_frame) {
    if (entry != no_id<EntryId>) entry = chosen.row_of_entry[entry];
  }
  if (view.has_waits) add_wait_columns(frames, waits, row_of_frame, view);
  IdVector<EntryId, uint8_t> wanted;
  if (!options.with_calls) {
    wanted = rows_ever_inlined(frames, row_of_frame, view.rows.size());
    if (std::ranges::count(wanted, 1) == 0) return view;
  }
  attach_calls(weigh_calls(frames, stack_weights, row_of_frame, options.jobs, wanted),
               chosen.call_limit, view);
  return view;
}

TopView top_view(const FlatProfile& flat_profile, const TopOptions& options,
                 Diagnostics& diagnostics) {
  const auto lacks = [&](std::string_view what) {
    return Error::in_file(flat_profile.file,
                          fmt::format("this {} input has no {}", flat_profile.format, what));
  };
  if (options.with_calls && !flat_profile.has_calls) throw lacks("calls; `top` shows what it has");
  if (!flat_profile.has_self && !flat_profile.has_inclusive)
    throw lacks("weights of functions, only of calls");
  if (options.by_cum && !flat_profile.has_inclusive)
    throw lacks(fmt::format("inclusive weights, which {} needs", Option::cum));

  const TopNodes nodes = top_nodes(flat_profile, options.granularity);
  TopView view{.sample_type = flat_profile.sample_type,
               .total = flat_profile.total,
               .has_flat = flat_profile.has_self,
               .has_cum = flat_profile.has_inclusive};
  if (flat_profile.has_inclusive && nodes.entries.size() < flat_profile.entries.size()) {
    if (!flat_profile.has_self || options.by_cum)
      throw lacks("inclusive weights at this granularity");
    view.has_cum = false;
    diagnostics.note(flat_profile.file +
                     ": cum is left out, since a listing does not say how the "
                     "inclusive weights of the rows that were joined overlap");
  }
  IdVector<EntryId, EntryWeight> weights(nodes.entries.size());
  for (const EntryId id : flat_profile.entries.ids()) {
    const FlatEntry& entry = flat_profile.entries[id];
    EntryWeight& weight = weights[nodes.entry_of_listed[id]];
    add_weight(weight.self, entry.self);
    add_weight(weight.inclusive, view.has_cum ? entry.inclusive : entry.self);
  }
  const ChosenRows chosen = choose_rows(nodes, weights, {}, options, view);
  for (const EntryId id : flat_profile.entries.ids()) {
    const EntryId row = chosen.row_of_entry[nodes.entry_of_listed[id]];
    if (row == no_id<EntryId>) continue;
    view.rows[index_of(row)].has_cum &= view.has_cum && flat_profile.entries[id].knows_inclusive;
  }
  if (options.with_calls)
    attach_calls(listed_calls(flat_profile, nodes, chosen), chosen.call_limit, view);
  return view;
}

}  // namespace proflens
