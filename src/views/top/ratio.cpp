#include "views/top/ratio.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "query/frame_weights.h"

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

void add_ratio_cells(std::vector<Cell>& cells, const RatioPair& pair) {
  cells.emplace_back(pair.numerator);
  cells.emplace_back(pair.denominator);
  cells.emplace_back();
  if (const auto ratio = pair.value()) cells.back() = *ratio;
}

}  // namespace

std::optional<double> RatioPair::value() const {
  if (denominator == 0) return std::nullopt;
  return static_cast<double>(numerator) / static_cast<double>(denominator);
}

RatioView ratio_view(const Profile& profile, const std::array<RatioTerm, 2>& terms,
                     const TopOptions& options) {
  const FrameView frames(profile);
  const TopNodes nodes = top_nodes(frames, options.granularity.value_or(TopGranularity::functions));
  RatioView view{.has_cum = profile.metadata.has_stacks};
  for (const EntryId id : nodes.entries.ids()) view.rows.push_back({nodes.label(id)});
  for (size_t index = 0; index < terms.size(); ++index) {
    const auto& [sample_type, events] = terms[index];
    const auto side = ratio_sides[index];
    for (const EventId event : events)
      add_weight(view.total.*side, profile.total(sample_type, event));
    const auto weights = weigh_entries(frames, weigh_stacks(profile, sample_type, events),
                                       nodes.entry_of_frame, nodes.entries.size(), options.jobs);
    for (const EntryId id : weights.ids()) {
      view.rows[index_of(id)].flat.*side = weights[id].self;
      view.rows[index_of(id)].cum.*side = weights[id].inclusive;
    }
  }
  trim_ratio_rows(options, view);
  return view;
}

RatioView ratio_view(const FlatProfile& numerator, const FlatProfile& denominator,
                     const TopOptions& options, Diagnostics& diagnostics) {
  TopOptions untrimmed = options;
  untrimmed.node_count = 0;
  untrimmed.node_fraction = 0;
  RatioView view;
  std::map<std::string, RatioRow> rows;
  for (const auto side : ratio_sides) {
    const FlatProfile& flat_profile = side == &RatioPair::numerator ? numerator : denominator;
    const TopView top = top_view(flat_profile, untrimmed, diagnostics);
    view.has_cum = top.has_cum;
    view.total.*side = multiply_weight(top.total, flat_profile.period);
    for (const TopRow& row : top.rows) {
      RatioRow& joined = rows.try_emplace(row.label, RatioRow{row.label}).first->second;
      add_weight(joined.flat.*side, multiply_weight(row.flat, flat_profile.period));
      add_weight(joined.cum.*side, multiply_weight(row.cum, flat_profile.period));
    }
  }
  for (auto& entry : rows) view.rows.push_back(std::move(entry.second));
  trim_ratio_rows(options, view);
  return view;
}

void write_ratio(Output& out, const RatioView& view, const std::array<std::string, 2>& names,
                 TableFormat format) {
  Table table{{{"numerator", names[0]}, {"denominator", names[1]}, {"ratio", "ratio"}}};
  if (view.has_cum) {
    table.columns.insert(table.columns.end(), {{"cum_numerator", "cum " + names[0]},
                                               {"cum_denominator", "cum " + names[1]},
                                               {"cum_ratio", "cum ratio"}});
  }
  table.columns.push_back({"name", "name"});
  for (const RatioRow& row : view.rows) {
    auto& cells = table.rows.emplace_back();
    add_ratio_cells(cells, row.flat);
    if (view.has_cum) add_ratio_cells(cells, row.cum);
    cells.emplace_back(row.label);
  }
  if (format == TableFormat::text) {
    const auto ratio = view.total.value();
    out.print("Total: {} {} / {} {} = {}\n", view.total.numerator, printable(names[0]),
              view.total.denominator, printable(names[1]), ratio ? cell_text(*ratio) : "-");
  }
  write_table(out, table, format);
}

}  // namespace proflens
