#include "analyze/ratio.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/frame_weights.h"

namespace proflens {
namespace {

constexpr std::array<Weight RatioPair::*, 2> ratio_sides{&RatioPair::numerator,
                                                         &RatioPair::denominator};

void trim_ratio_rows(const TopOptions& options, RatioView& view) {
  std::erase_if(view.rows, [&](const RatioRow& row) {
    return std::ranges::all_of(ratio_sides, [&](auto side) {
      const double share = std::abs(percent_of(row.cum.*side, view.total.*side)) / 100;
      return row.cum.*side == 0 || share < options.node_fraction;
    });
  });
  const auto weight = [&](const RatioRow& row) {
    const RatioPair& pair = options.by_cum ? row.cum : row.flat;
    return std::tuple(pair.denominator, pair.numerator, row.cum.denominator);
  };
  std::ranges::sort(view.rows, [&](const RatioRow& left, const RatioRow& right) {
    return weight(left) != weight(right) ? weight(left) > weight(right) : left.label < right.label;
  });
  if (options.node_count > 0 && options.node_count < view.rows.size()) {
    view.rows.resize(options.node_count);
  }
}

}  // namespace

std::optional<double> RatioPair::value() const {
  if (denominator == 0) return std::nullopt;
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

RatioView ratio_view(const Profile& profile, const std::array<RatioTerm, 2>& terms,
                     const TopOptions& options) {
  const TopNodes nodes = top_nodes(profile, options.granularity.value_or(TopGranularity::functions),
                                   options.with_inlines);
  RatioView view{.has_cum = profile.origin.has_stacks};
  for (const EntryId id : nodes.entries.ids()) view.rows.push_back({nodes.label(id)});
  for (size_t index = 0; index < terms.size(); ++index) {
    const auto& [measure, events] = terms[index];
    const auto side = ratio_sides[index];
    for (const EventId event : events) add_weight(view.total.*side, profile.total(measure, event));
    const auto weights = weigh_entries(profile, weigh_stacks(profile, measure, events),
                                       nodes.entry_of, nodes.entries.size(), options.jobs);
    for (const EntryId id : weights.ids()) {
      view.rows[index_of(id)].flat.*side = weights[id].self;
      view.rows[index_of(id)].cum.*side = weights[id].inclusive;
    }
  }
  trim_ratio_rows(options, view);
  return view;
}

RatioView ratio_view(const Summary& numerator, const Summary& denominator,
                     const TopOptions& options, Diagnostics& diagnostics) {
  TopOptions untrimmed = options;
  untrimmed.node_count = 0;
  untrimmed.node_fraction = 0;
  RatioView view;
  std::map<std::string, RatioRow> rows;
  for (const auto side : ratio_sides) {
    const Summary& summary = side == &RatioPair::numerator ? numerator : denominator;
    const TopView top = top_view(summary, untrimmed, diagnostics);
    view.has_cum = top.has_cum;
    view.total.*side = multiply_weight(top.total, summary.period);
    for (const TopRow& row : top.rows) {
      RatioRow& joined = rows.try_emplace(row.label, RatioRow{row.label}).first->second;
      add_weight(joined.flat.*side, multiply_weight(row.flat, summary.period));
      add_weight(joined.cum.*side, multiply_weight(row.cum, summary.period));
    }
  }
  for (auto& entry : rows) view.rows.push_back(std::move(entry.second));
  trim_ratio_rows(options, view);
  return view;
}

}  // namespace proflens
