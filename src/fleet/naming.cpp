#include "fleet/naming.h"

#include <cmath>

namespace proflens {

ModuleNamings namings_of(const Batch& batch, const StoredProfile& profile) {
  const Profile& tables = batch.tables;
  IdVector<ModuleId, Naming> by_id(tables.modules.size(), Naming{});
  for (const Series& series : profile.series) {
    for (size_t at = series.first_sample; at < series.end_sample; ++at) {
      const double weight = std::abs(static_cast<double>(batch.samples.weight[at]));
      for (const LocationId id : tables.stacks[id_at<StackId>(batch.samples.stack[at])]) {
        const Frame& frame = tables.frames[tables.locations[id].first_frame];
        const Function& function = tables.functions[frame.function];
        Naming& naming = by_id[function.module];
        (function.resolved ? naming.named : naming.unnamed) += weight;
      }
    }
  }
  ModuleNamings namings;
  for (size_t index = 0; index < by_id.size(); ++index) {
    const auto module = id_at<ModuleId>(index);
    if (by_id[module].named + by_id[module].unnamed == 0) continue;
    Naming& naming = namings[tables.modules[module].name];
    naming.named += by_id[module].named;
    naming.unnamed += by_id[module].unnamed;
  }
  return namings;
}

std::vector<std::string> modules_that_lost_names(const ModuleNamings& before,
                                                 const ModuleNamings& after) {
  std::vector<std::string> modules;
  for (const auto& [module, now] : after) {
    const auto then = before.find(module);
    if (then != before.end() && now.named < then->second.named &&
        now.unnamed > then->second.unnamed) {
      modules.push_back(module);
    }
  }
  return modules;
}

}  // namespace proflens
