#include "views/info/module_shares.h"

#include <algorithm>

namespace proflens {

std::vector<ModuleShare> module_shares(const Profile& profile) {
  IdVector<ModuleId, Weight> weights(profile.modules.size());
  for (const RowId row : profile.rows.ids()) {
    const Stack stack = profile.stack_of(row);
    if (stack.empty()) continue;
    const FunctionId leaf = profile.frames_of(stack[0]).back().function;
    add_weight(weights[profile.functions[leaf].module], profile.weight_of(row));
  }
  IdVector<ModuleId, bool> has_frames(profile.modules.size());
  for (const Function& function : profile.functions) has_frames[function.module] = true;

  const Weight total = profile.total(profile.sample_type);
  std::vector<ModuleShare> shares;
  for (const ModuleId id : profile.modules.ids()) {
    if (has_frames[id] && id != unknown_module)
      shares.push_back({id, percent_of(weights[id], total)});
  }
  std::ranges::stable_sort(shares, std::greater{}, &ModuleShare::percent);
  return shares;
}

}  // namespace proflens
