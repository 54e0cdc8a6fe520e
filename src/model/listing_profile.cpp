#include "model/listing_profile.h"

#include "model/profile_builder.h"

namespace proflens {

Profile listing_as_profile(const Summary& summary) {
  Profile profile;
  profile.origin = {
      .file = summary.file, .format = summary.format, .is_cut_short = summary.is_cut_short};
  ProfileBuilder builder(profile);
  builder.add_measure(summary.measure);
  const ContextId context = builder.context({});
  Weight listed = 0;
  for (const SummaryEntry& entry : summary.entries) {
    const std::string module(summary.strings[entry.module]);
    const ModuleKind kind = entry.in_kernel ? ModuleKind::kernel : ModuleKind::user;
    // Not through the builder, so that functions keep the ids of their entries.
    const Frame frame{profile.functions.add(
        {.name = profile.strings.intern(summary.strings[entry.name]),
         .file = profile.strings.intern(summary.strings[entry.file]),
         .module = module.empty()
                       ? unknown_module
                       : builder.module({.path = module, .name = module, .kind = kind})})};
    if (entry.self == 0) continue;
    const LocationId location = builder.location({}, {&frame, 1});
    builder.add_row(profile.stacks.intern({&location, 1}), context, {&entry.self, 1});
    add_weight(listed, entry.self);
  }
  profile.events.resize(1);
  profile.events.front().name = summary.measure.name;
  profile.events.front().filtered_out.assign(1, summary.total - listed);
  return profile;
}

}  // namespace proflens
