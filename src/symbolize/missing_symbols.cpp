#include "symbolize/missing_symbols.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "symbolize/symbol_advice.h"

namespace proflens {
namespace {

constexpr size_t max_modules_listed = 4;
constexpr double min_module_percent = 1;
// Modules that each have less are worth a word only if they add up to this.
constexpr double min_scattered_percent = 10;

}  // namespace

IdVector<ModuleId, Weight> unnamed_self_weights(const Profile& profile) {
  constexpr size_t look_ahead = 16;
  IdVector<LocationId, Weight> at_location(profile.locations.size());
  for (const RowId row : profile.rows.ids()) {
    if (index_of(row) + look_ahead < profile.rows.size()) {
      __builtin_prefetch(profile.stack_of(id_at<RowId>(index_of(row) + look_ahead)).data());
    }
    const Stack stack = profile.stack_of(row);
    if (!stack.empty()) add_weight(at_location[stack[0]], profile.weight_of(row));
  }
  IdVector<ModuleId, Weight> weights(profile.modules.size());
  for (const LocationId id : at_location.ids()) {
    if (at_location[id] == 0) continue;
    const Function& function = profile.functions[profile.frames_of(id).back().function];
    if (!function.resolved) add_weight(weights[function.module], at_location[id]);
  }
  return weights;
}

std::string_view describe(SymbolStatus status) {
  switch (status) {
    case SymbolStatus::not_needed: return "not needed";
    case SymbolStatus::found: return "found";
    case SymbolStatus::missing: return "not found";
    case SymbolStatus::wrong_build: return "the one here is another build";
    case SymbolStatus::other_host: return "recorded on another system, with no build id";
    case SymbolStatus::stripped: return "stripped";
    case SymbolStatus::hidden: return "kallsyms hides its addresses from this user";
    case SymbolStatus::replaced: return "the file here is not the recorded one";
    case SymbolStatus::partial: return "the map lacks some of the sampled code";
  }
  return {};
}

void MissingSymbols::add(const Profile& profile, BinaryStore& binaries) {
  add_weight(total_, profile.total(profile.sample_type));
  IdVector<ModuleId, Weight> weights;
  for (const ModuleId id : profile.modules.ids()) {
    const Module& module = profile.modules[id];
    if (module.symbol_status <= SymbolStatus::found) continue;
    if (weights.empty()) weights = unnamed_self_weights(profile);
    Lacking& lacking = lacking_[id];
    lacking.module = module;
    add_weight(lacking.unnamed_weight, weights[id]);
    if (lacking.next_step.empty() &&
        percent_of(lacking.unnamed_weight, total_) >= min_module_percent) {
      lacking.next_step = next_step_for_symbols(profile, module, binaries);
    }
  }
}

void MissingSymbols::warn(const std::string& file, Diagnostics& diagnostics) const {
  std::vector<const Lacking*> heavy;
  Weight sum = 0;
  for (const auto& [id, entry] : lacking_) {
    add_weight(sum, entry.unnamed_weight);
    if (percent_of(entry.unnamed_weight, total_) >= min_module_percent) heavy.push_back(&entry);
  }
  if (heavy.empty() && percent_of(sum, total_) < min_scattered_percent) return;
  std::ranges::stable_sort(heavy, std::greater{}, &Lacking::unnamed_weight);
  heavy.resize(std::min(heavy.size(), max_modules_listed));

  std::string message = fmt::format("{}: no symbols for {:.2f}% of the self weight",
                                    printable(file), percent_of(sum, total_));
  Weight rest = sum;
  for (size_t at = 0; at < heavy.size(); ++at) {
    const auto& [module, weight, next_step] = *heavy[at];
    rest -= weight;
    message += fmt::format("\n  {:6.2f}%  {} ({})", percent_of(weight, total_),
                           printable(module.path.empty() ? module.name : module.path),
                           describe(module.symbol_status));
    if (at + 1 < heavy.size() && heavy[at + 1]->next_step == next_step) continue;
    for (const std::string_view line : split(next_step, '\n'))
      message += fmt::format("\n{:11}{}", "", line);
  }
  if (percent_of(rest, total_) >= min_module_percent) {
    message += fmt::format("\n  {:6.2f}%  in {}binaries, which `proflens info` lists",
                           percent_of(rest, total_), heavy.empty() ? "many " : "other ");
  }
  diagnostics.warn(message);
}

}  // namespace proflens
