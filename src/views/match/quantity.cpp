#include "views/match/quantity.h"

#include "model/event_name.h"

namespace proflens {
namespace {

// Of the times and sizes that are known to be different things. Others go by too many names.
std::optional<std::string_view> meaning_of(const SampleType& sample_type) {
  const std::string_view name = without_event_modifiers(sample_type.name);
  if (name == "cpu" || name == "cpu-clock" || name == "task-clock") return "CPU time";
  if (name == "wall" || name == "wall-clock") return "elapsed time";
  if (name == "delay") return "time spent blocked";
  if (name == "alloc_space") return "bytes allocated";
  if (name == "inuse_space") return "bytes in use";
  return std::nullopt;
}

}  // namespace

std::string quantity_of(const SampleType& sample_type) {
  if (const auto unit = find_scaled_unit(sample_type.unit)) {
    return unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
  }
  if (sample_type.unit != "count") return sample_type.unit;
  return std::string(without_event_modifiers(unscaled_name(sample_type)));
}

std::optional<std::array<std::string, 2>> unlike_quantities(const SampleType& a,
                                                            const SampleType& b) {
  if (quantity_of(a) != quantity_of(b)) return std::array{quantity_of(a), quantity_of(b)};
  const auto first = meaning_of(a);
  const auto second = meaning_of(b);
  if (!first || !second || first == second) return std::nullopt;
  return std::array{std::string(*first), std::string(*second)};
}

}  // namespace proflens
