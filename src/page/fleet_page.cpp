// The JSON here is a FleetData of web/src/state/fleet.js, which also names the columns.
#include "page/fleet_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "render/json.h"
#include "render/payload.h"
#include "views/costs/changes_report.h"
#include "views/costs/label_values.h"
#include "views/flame/flame_colors.h"

namespace proflens {

extern const std::string_view fleet_page_style;
extern const std::string_view fleet_page_script;

namespace {

constexpr size_t max_fleet_page_bytes = 19'000'000;
constexpr size_t max_trend_points = 3'000'000;
constexpr size_t max_flames_of_a_label = 100;
constexpr size_t max_changes_on_page = 1000;
constexpr Weight boxes_across_a_flame = 2000;
constexpr double steps_of_largest_cost = 1e9;

struct TrendPoint {
  size_t cell = 0;
  FunctionCost cost;
};

struct FunctionTrend {
  CostedFunction function{};
  double cost = 0;
  std::vector<TrendPoint> points;
};

// Those that changed come first, and then the costliest.
std::vector<FunctionTrend> function_trends(const FleetReview& review) {
  IdVector<CostedFunction, FunctionTrend> trends(review.history.functions.size());
  size_t cell = 0;
  for (const auto& [key, day] : review.days) {
    for (const auto& [function, cost] : day.functions) {
      trends[function].function = function;
      trends[function].cost += cost.inclusive;
      trends[function].points.push_back({cell, cost});
    }
    ++cell;
  }
  for (const CostChange& change : review.changes.changes) {
    if (!change.functions.empty()) trends[change.functions.back()].cost = INFINITY;
  }
  std::vector<FunctionTrend> ranked;
  for (FunctionTrend& trend : trends) {
    if (!trend.points.empty()) ranked.push_back(std::move(trend));
  }
  const CostedFunctions& names = review.history.functions;
  std::ranges::sort(ranked, {}, [&](const FunctionTrend& trend) {
    return std::tuple(-trend.cost, names.name(trend.function), names.file(trend.function));
  });
  return ranked;
}

Json named_json(std::string_view name) {
  const std::string text = printable(name);
  return {{"name", text}, {"label", label_parts(text)}};
}

// What is on the page at one size. `divisor` is 1 for all of it.
class FleetPayload {
 public:
  FleetPayload(const FleetReview& review, std::span<const FunctionTrend> trends, size_t divisor)
      : review_(review) {
    size_t points = 0;
    size_t kept = 0;
    while (kept * divisor < trends.size() &&
           (points += trends[kept].points.size()) <= max_trend_points / divisor)
      ++kept;
    add_cells();
    add_trends(trends.first(kept));
    add_changes(trends.first(kept));
    add_flames(static_cast<Weight>(divisor));
    data_["unlistedFunctions"] = trends.size() - kept;
  }

  std::string page() {
    const std::string title = fmt::format("Review of {}", printable(review_.store));
    data_["title"] = title;
    data_["notes"] = page_notes_json(review_.notes);
    return page_text(title, fleet_page_style, fleet_page_script, json_text(data_), columns_);
  }

 private:
  void add_cells() {
    const CostUnit& unit = review_.history.unit;
    data_["unit"] = page_unit_json(unit.sample_type);
    data_["measure"] = unit.sample_type.name + std::string(unit.per);
    data_["groups"] = review_.groups;
    data_["cells"] = json_array(review_.days, [&](const auto& entry) -> Json {
      const auto& [key, day] = entry;
      return {
          {"service", printable(key.service)},
          {"day", key.day},
          {"total", day.total},
          {"groups", json_array(day.groups, [](double cost) { return static_cast<float>(cost); })}};
    });
  }

  void add_trends(std::span<const FunctionTrend> trends) {
    double largest = 0;
    for (const auto& [key, day] : review_.days) largest = std::max(largest, day.total);
    const double step = largest > 0 ? largest / steps_of_largest_cost : 1;
    std::array<std::vector<uint64_t>, 4> columns;
    auto& [counts, cells, self, inclusive] = columns;
    for (const FunctionTrend& trend : trends) {
      counts.push_back(trend.points.size());
      for (const auto& [cell, cost] : trend.points) {
        cells.push_back(cell);
        self.push_back(std::llround(cost.self / step));
        inclusive.push_back(std::llround(cost.inclusive / step));
      }
    }
    for (const auto& column : columns) append_column(columns_, column);
    data_["costStep"] = step;
    data_["functions"] = json_array(trends, [&](const FunctionTrend& trend) {
      Json named = named_json(review_.history.functions.name(trend.function));
      named["file"] = printable(review_.history.functions.file(trend.function));
      return named;
    });
  }

  void add_changes(std::span<const FunctionTrend> trends) {
    const std::vector<CostChange>& all = review_.changes.changes;
    const std::span changes = std::span(all).first(std::min(all.size(), max_changes_on_page));
    data_["headline"] = changes_headline(review_.history, review_.changes);
    data_["remarks"] = changes_remarks(review_.history, review_.changes, printable);
    data_["changes"] = json_array(changes, [&](const CostChange& change) -> Json {
      const CostedFunction function =
          change.functions.empty() ? no_id<CostedFunction> : change.functions.back();
      const auto trend = std::ranges::find(trends, function, &FunctionTrend::function);
      return {{"sentences", change_sentences(review_.history, change, printable)},
              {"grew", change.delta() > 0},
              {"function", trend == trends.end() ? -1 : trend - trends.begin()}};
    });
  }

  void add_flames(Weight divisor) {
    std::array<std::vector<uint64_t>, 4> columns;  // frames, depths, offsets and weights
    std::vector<size_t> used;
    HashMap<FunctionKeyId, size_t> places;
    data_["flames"] = json_array(review_.flames, [&](const ReviewFlame& flame) -> Json {
      const size_t first = columns[0].size();
      for (const FlameBox& box : flame.boxes) {
        if (box.depth > 0 && box.weight / divisor < flame.boxes[0].weight / boxes_across_a_flame)
          continue;
        const auto [place, is_new] = places.try_emplace(box.function_key, used.size());
        if (is_new) used.push_back(index_of(box.function_key));
        const std::array<uint64_t, 4> fields{place->second, box.depth,
                                             static_cast<uint64_t>(box.offset),
                                             static_cast<uint64_t>(box.weight)};
        for (size_t at = 0; at < fields.size(); ++at) columns[at].push_back(fields[at]);
      }
      return {{"label", printable(flame.label)},
              {"unit", page_unit_json(flame.sample_type)},
              {"boxes", columns[0].size() - first}};
    });
    for (const auto& column : columns) append_column(columns_, column);
    data_["leastBoxPercent"] = 100.0 * static_cast<double>(divisor) / boxes_across_a_flame;
    data_["frames"] = json_array(used, [&](size_t frame) {
      Json named = named_json(review_.frames[frame].first);
      named["color"] = review_.frames[frame].second;
      return named;
    });
  }

  const FleetReview& review_;
  Json data_;
  std::string columns_;
};

}  // namespace

void add_review_flames(FleetReview& review, Profile& sum, const std::string& key, unsigned jobs) {
  std::vector<LabelValue> values = label_values(sum, key);
  if (values.size() > max_flames_of_a_label) {
    review.notes.caveats.push_back(
        fmt::format("Of the {} values of {}, the {} costliest have flame graphs.", values.size(),
                    printable(key), max_flames_of_a_label));
    values.resize(max_flames_of_a_label);
  }
  std::map<std::pair<std::string, std::string>, size_t> known;
  for (const LabelValue& value : values) {
    with_rows_of(sum, value, [&](const Profile& part) {
      const PathProfile paths = path_profile(part, jobs);
      const PathWeights weights(paths, 0);
      PathExplorer explorer(weights);
      const PathBranch whole = explorer.whole();
      const Coloring coloring = color_by_kind(paths);
      ReviewFlame flame{
          value.value.empty() ? "no " + key : key + '=' + value.value, paths.series[0].sample_type,
          lay_out_flame(explorer, whole,
                        {.least = std::max<Weight>(whole.weight / boxes_across_a_flame, 1)})};
      for (FlameBox& box : flame.boxes) {
        const std::string& name = paths.function_keys[box.function_key].name;
        const auto [frame, is_new] = known.try_emplace(
            {name, coloring.color(box.function_key, shade_of(name))}, review.frames.size());
        if (is_new) review.frames.push_back(frame->first);
        box.function_key = id_at<FunctionKeyId>(frame->second);
      }
      review.flames.push_back(std::move(flame));
    });
  }
}

std::string fleet_page_text(const FleetReview& review) {
  const std::vector<FunctionTrend> trends = function_trends(review);
  for (size_t divisor = 1; divisor <= boxes_across_a_flame; divisor *= 2) {
    std::string page = FleetPayload(review, trends, divisor).page();
    if (page.size() <= max_fleet_page_bytes) return page;
  }
  throw Error::in_file(
      review.store,
      fmt::format(
          "its services and days alone pass the page's limit of 20 MB; choose fewer with {} or {}",
          Option::since, Option::where));
}

}  // namespace proflens
