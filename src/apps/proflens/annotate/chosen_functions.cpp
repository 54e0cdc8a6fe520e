#include "apps/proflens/annotate/chosen_functions.h"

#include <fmt/core.h>

#include "base/text.h"
#include "views/annotate/annotation.h"

namespace proflens {
namespace {

// A wait is shown at the program's call that led to it.
ReadOptions leaf_read_options(const Loader& loader) {
  const bool wall = loader.options().wall;
  return {.stacks = false, .inlines = wall, .waits_in_own_code = wall};
}

void require_samples_to_annotate(const Profile& profile) {
  if (profile.rows.empty())
    throw Error::in_file(profile.metadata.file, "there are no samples to annotate");
}

}  // namespace

ChosenFunctions hottest_functions(Loader& loader, const InputSource& source) {
  ChosenFunctions chosen{loader.load_profile(source, leaf_read_options(loader))};
  const Profile& profile = chosen.loaded.data;
  require_samples_to_annotate(profile);
  chosen.functions = samples_by_function(profile);
  std::erase_if(chosen.functions, [&](const FunctionSamples& samples) {
    return profile.functions[samples.function].is_placeholder();
  });
  if (chosen.functions.empty())
    throw Error::in_file(profile.metadata.file, "no sampled address has a symbol");
  return chosen;
}

// Most names are those of sampled symbols. Only for another are all inlined frames read, and then
// the callers.
ChosenFunctions functions_named(Loader& loader, const InputSource& source,
                                const std::string& name) {
  WithBinaries<Profile> leaves = loader.load_profile(source, leaf_read_options(loader));
  require_samples_to_annotate(leaves.data);
  NamedSamples sampled = samples_named(leaves.data, name);
  if (sampled.match == NameMatch::exact) {
    if (!leaves.data.has_inlined_frames() && loader.options().filters.inlines != false) {
      add_inlined_copies(leaves.data, leaves.binaries, loader.options().jobs, sampled.functions);
    }
    return {std::move(leaves), std::move(sampled.functions)};
  }

  leaves = loader.load_profile(
      source, {.stacks = false, .inlines = true, .waits_in_own_code = loader.options().wall});
  sampled = samples_named(leaves.data, name);
  if (sampled.match >= NameMatch::bare) return {std::move(leaves), std::move(sampled.functions)};

  WithBinaries<Profile> stacks = loader.load_profile(source, {.inlines = true});
  NamedSamples calling = samples_named(stacks.data, name);
  if (calling.match > sampled.match) return {std::move(stacks), std::move(calling.functions)};
  if (sampled.match != NameMatch::none) return {std::move(leaves), std::move(sampled.functions)};
  std::vector<std::string> names;
  for (const FunctionId id : stacks.data.functions.ids())
    names.emplace_back(stacks.data.name_of(id));
  throw Error::in_file(stacks.data.metadata.file,
                       fmt::format("no function named '{}' is in its samples{}", printable(name),
                                   printable(suggestion(name, names))));
}

}  // namespace proflens
