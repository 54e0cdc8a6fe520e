#include "query/merge/scale.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/sample_type.h"
#include "query/events.h"

namespace proflens {

std::optional<CommonMeasure> common_measure(const Measure& first, const Measure& second) {
  if (unscaled_name(first) != unscaled_name(second)) return std::nullopt;
  CommonMeasure common{first};
  if (first.name != second.name) common.measure.name = scaled_samples_name;
  if (first.unit != second.unit) {
    const auto first_unit = find_scaled_unit(first.unit);
    const auto second_unit = find_scaled_unit(second.unit);
    if (!first_unit || !second_unit || first_unit->dimension != second_unit->dimension) {
      return std::nullopt;
    }
    common.measure.unit = first_unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
    common.first_factor = static_cast<int64_t>(first_unit->factor);
    common.second_factor = static_cast<int64_t>(second_unit->factor);
  }
  common.measure.decimals = std::max(first.decimals, second.decimals);
  int64_t& coarser = first.decimals < second.decimals ? common.first_factor : common.second_factor;
  for (int left = std::abs(first.decimals - second.decimals); left > 0; --left) {
    coarser = multiply_weight(coarser, 10);
  }
  return common;
}

CommonMeasure require_common_measure(const Measure& first, std::string_view first_file,
                                     const Measure& second, std::string_view second_file) {
  if (auto common = common_measure(first, second)) return *std::move(common);
  throw Error::in_file(
      second_file,
      fmt::format("its {} ({}) cannot be added to the {} ({}) of {}; --sample-index or --event "
                  "chooses something that both have",
                  second.name, second.unit, first.name, first.unit, first_file));
}

void scale_weights(Profile& profile, MeasureId measure, int64_t factor) {
  if (factor == 1) return;
  for (Weight& weight : profile.weights[measure]) weight = multiply_weight(weight, factor);
  for (Event& event : profile.events) {
    if (event.filtered_out.empty()) continue;
    event.filtered_out[measure] = multiply_weight(event.filtered_out[measure], factor);
  }
}

void name_period_after_event(Profile& profile) {
  Event& event = profile.events.front();
  // Formats that have no events name their only one after the measure.
  if (event.name == profile.measures[profile.measure].name) return;
  const std::string family = event_family(event.name);
  Measure counted{std::string(without_event_modifiers(family)),
                  event.period_unit.empty() ? "count" : event.period_unit};
  if (counted.name == "cpu-clock" || counted.name == "task-clock") counted.name = "cpu";
  for (Measure& measure : profile.measures) {
    if (measure.name == "period") measure = {counted.name, counted.unit, measure.decimals};
  }
  profile.origin.period_measure = counted;
  event.name = profile.measures[profile.measure].name;
}

}  // namespace proflens
