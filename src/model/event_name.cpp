#include "model/event_name.h"

#include "base/text.h"

namespace proflens {
namespace {

bool is_core_pmu(std::string_view pmu) {
  return pmu == "cpu" || pmu.starts_with("cpu_") || pmu.starts_with("armv") ||
         pmu.starts_with("apple_");
}

}  // namespace

std::string event_family(std::string_view name) {
  const size_t first = name.find('/');
  const size_t last = name.rfind('/');
  if (first == last || !is_core_pmu(name.substr(0, first))) return std::string(name);
  std::string family(name.substr(first + 1, last - first - 1));
  const std::string_view modifiers = name.substr(last + 1);
  if (!modifiers.empty() && !modifiers.starts_with(':')) family += ':';
  return family.append(modifiers);
}

std::string_view without_event_modifiers(std::string_view name) {
  const size_t colon = name.rfind(':');
  if (colon != std::string_view::npos &&
      name.find_first_not_of("ukhpPGHSDIWeb", colon + 1) == std::string_view::npos) {
    name = name.substr(0, colon);
  }
  // The terms of a raw event are what tells it from another.
  const bool is_raw = contains(name, "event=") || contains(name, "config=");
  return contains(name, "=") && !is_raw ? name.substr(0, name.find_first_of("/,")) : name;
}

}  // namespace proflens
