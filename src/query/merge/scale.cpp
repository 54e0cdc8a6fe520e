#include "query/merge/scale.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "model/sample_type.h"
#include "query/events.h"

namespace proflens {

std::optional<CommonSampleType> common_sample_type(const SampleType& first,
                                                   const SampleType& second) {
  if (unscaled_name(first) != unscaled_name(second)) return std::nullopt;
  CommonSampleType common{first};
  if (first.name != second.name) common.sample_type.name = scaled_samples_name;
  if (first.unit != second.unit) {
    const auto first_unit = find_scaled_unit(first.unit);
    const auto second_unit = find_scaled_unit(second.unit);
    if (!first_unit || !second_unit || first_unit->dimension != second_unit->dimension) {
      return std::nullopt;
    }
    common.sample_type.unit = first_unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
    common.first_factor = static_cast<int64_t>(first_unit->factor);
    common.second_factor = static_cast<int64_t>(second_unit->factor);
  }
  common.sample_type.decimals = std::max(first.decimals, second.decimals);
  int64_t& coarser = first.decimals < second.decimals ? common.first_factor : common.second_factor;
  for (int left = std::abs(first.decimals - second.decimals); left > 0; --left) {
    coarser = multiply_weight(coarser, 10);
  }
  return common;
}

CommonSampleType require_common_sample_type(const SampleType& first, std::string_view first_file,
                                            const SampleType& second,
                                            std::string_view second_file) {
  if (auto common = common_sample_type(first, second)) return *std::move(common);
  throw Error::in_file(second_file, fmt::format("its {} ({}) cannot be added to the {} ({}) of {}; "
                                                "{} or {} chooses something that both have",
                                                second.name, second.unit, first.name, first.unit,
                                                first_file, Option::sample_index, Option::event));
}

void scale_weights(Profile& profile, SampleTypeId sample_type, int64_t factor) {
  if (factor == 1) return;
  for (Weight& weight : profile.weights[sample_type]) weight = multiply_weight(weight, factor);
  for (Event& event : profile.events) {
    if (event.filtered_out.empty()) continue;
    event.filtered_out[sample_type] = multiply_weight(event.filtered_out[sample_type], factor);
  }
}

void name_period_after_event(Profile& profile) {
  Event& event = profile.events.front();
  // Formats that have no events name their only one after the sample type.
  if (event.name == profile.sample_types[profile.sample_type].name) return;
  const std::string family = event_family(event.name);
  SampleType counted{std::string(without_event_modifiers(family)),
                     event.period_unit.empty() ? "count" : event.period_unit};
  if (counted.name == "cpu-clock" || counted.name == "task-clock") counted.name = "cpu";
  if (counted.name == "samples" && profile.sample_counts() != no_id<SampleTypeId>) {
    profile.sample_type = profile.sample_counts();  // which has the same weights
    return;
  }
  for (SampleType& sample_type : profile.sample_types) {
    if (sample_type.name == "period")
      sample_type = {counted.name, counted.unit, sample_type.decimals};
  }
  profile.metadata.period_sample_type = counted;
  event.name = profile.sample_types[profile.sample_type].name;
}

}  // namespace proflens
