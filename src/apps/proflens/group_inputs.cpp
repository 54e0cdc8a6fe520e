#include "apps/proflens/group_inputs.h"

namespace proflens {

std::vector<GroupWeights> load_group_weights(const std::vector<std::string>& paths,
                                             const GroupRules& rules, bool with_stacks,
                                             Loader& loader, Diagnostics& diagnostics) {
  refuse_repeated_standard_input(paths);
  const Needs needs{.stacks = with_stacks, .addresses = false, .lines = rules.needs_files()};
  std::vector<GroupWeights> inputs;
  for (const std::string& path : paths) {
    const ProfileOrSummary data = loader.load(path, needs);
    const auto* profile = std::get_if<Profile>(&data);
    inputs.push_back(profile != nullptr ? weigh_groups(*profile, rules, loader.options().jobs)
                                        : weigh_groups(std::get<Summary>(data), rules));
  }
  rules.warn_of_unused(diagnostics);
  return inputs;
}

}  // namespace proflens
