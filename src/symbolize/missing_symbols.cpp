#include "symbolize/missing_symbols.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"

namespace proflens {
namespace {

constexpr size_t max_modules_listed = 8;
constexpr double min_percent_shown = 0.005;
constexpr double min_unmapped_percent = 1;  // runtimes leave small stubs out of their maps

std::string remedy(const Module& module) {
  if (module.symbol_status == SymbolStatus::other_host) {
    return fmt::format(
        "Give the recording machine's files with {} DIR and {} FILE, or pass {} if this machine "
        "has the same ones.",
        Option::symfs, Option::kallsyms, Option::trust_local_files);
  }
  if (module.symbol_status == SymbolStatus::replaced) {
    return fmt::format(
        "Record again, or name the recorded file with {} FILE or {} DIR. If only its date or place "
        "on the disk has changed, pass {}.",
        Option::binary, Option::symfs, Option::trust_local_files);
  }
  if (module.symbol_status == SymbolStatus::partial) {
    return "Have the runtime write its map after the recording has ended, not before or during it.";
  }
  if (module.kind == ModuleKind::jit) {
    return fmt::format(
        "Have the runtime write perf-PID.map (node --perf-basic-prof; java "
        "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit); in a container, name its root "
        "with {} DIR.",
        Option::symfs);
  }
  if (is_kernel(module.kind)) {
    return fmt::format("Name the recorded kernel's symbols with {} FILE or {} FILE.",
                       Option::kallsyms, Option::vmlinux);
  }
  if (module.symbol_status == SymbolStatus::stripped) {
    return fmt::format(
        "Install their debug packages, name a folder of debug files with {} DIR, or download them "
        "with {}.",
        Option::debug_dir, Option::debuginfod);
  }
  return fmt::format(
      "Name a copy of the recorded files with {} DIR, or a folder to search by build id with {} "
      "DIR.",
      Option::symfs, Option::debug_dir);
}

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

}  // namespace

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

void MissingSymbols::add(const Profile& profile) {
  add_weight(total_, profile.total(profile.sample_type));
  IdVector<ModuleId, Weight> weights;
  for (const ModuleId id : profile.modules.ids()) {
    if (profile.modules[id].symbol_status <= SymbolStatus::found) continue;
    if (weights.empty()) weights = unnamed_self_weights(profile);
    lacking_[id].module = profile.modules[id];
    add_weight(lacking_[id].unnamed_weight, weights[id]);
  }
}

void MissingSymbols::warn(const std::string& file, Diagnostics& diagnostics) const {
  std::vector<Lacking> lacking;
  Weight sum = 0;
  for (const auto& [id, entry] : lacking_) {
    const SymbolStatus status = entry.module.symbol_status;
    const double percent = percent_of(entry.unnamed_weight, total_);
    // A stripped binary still names its exported functions, and that may be all that was sampled.
    if (status == SymbolStatus::stripped && percent < min_percent_shown) continue;
    if (status == SymbolStatus::partial && percent < min_unmapped_percent) continue;
    lacking.push_back(entry);
    add_weight(sum, entry.unnamed_weight);
  }
  if (lacking.empty()) return;
  std::ranges::stable_sort(lacking, std::greater{}, &Lacking::unnamed_weight);

  std::string message = fmt::format(
      "{}: no symbols for {} {}, with {:.2f}% of the self weight:", printable(file), lacking.size(),
      lacking.size() == 1 ? "binary" : "binaries", percent_of(sum, total_));
  std::string advice;
  for (const auto& [module, weight] :
       std::span(lacking).first(std::min(lacking.size(), max_modules_listed))) {
    message += fmt::format("\n  {:6.2f}%  {} ({})", percent_of(weight, total_),
                           printable(module.path), describe(module.symbol_status));
    if (!contains(advice, remedy(module))) advice += fmt::format("\n  {}", remedy(module));
  }
  if (lacking.size() > max_modules_listed) {
    message += fmt::format("\n  and {} more, which `proflens info` lists",
                           lacking.size() - max_modules_listed);
  }
  diagnostics.warn(message + advice);
}

}  // namespace proflens
