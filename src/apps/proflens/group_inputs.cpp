#include "apps/proflens/group_inputs.h"

namespace proflens {

std::vector<GroupWeights> load_group_weights(const std::vector<std::string>& paths,
                                             const GroupRules& rules, bool with_stacks,
                                             Loader& loader, Diagnostics& diagnostics) {
  refuse_repeated_standard_input(paths);
  const ReadOptions read_options{
      .stacks = with_stacks, .addresses = false, .lines = rules.needs_files()};
  std::vector<GroupWeights> inputs;
  for (const std::string& path : paths) {
    const AnyProfile data = loader.load(path, read_options);
    const auto* profile = std::get_if<Profile>(&data);
    inputs.push_back(profile != nullptr ? weigh_groups(*profile, rules, loader.options().jobs)
                                        : weigh_groups(std::get<FlatProfile>(data), rules));
  }
  rules.warn_of_unused(diagnostics);
  return inputs;
}

}  // namespace proflens
