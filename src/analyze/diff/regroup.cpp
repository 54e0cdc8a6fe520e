#include "analyze/diff/regroup.h"

namespace proflens {

Summary summary_of_groups(const GroupWeights& weights, const GroupRules& rules) {
  Summary summary{.file = weights.file,
                  .measure = weights.measure,
                  .total = weights.total,
                  .has_self = true,
                  .has_inclusive = weights.has_inclusive};
  for (const GroupId id : weights.groups.ids()) {
    summary.entries.add({.name = summary.strings.intern(rules.names()[id]),
                         .self = weights.groups[id].self,
                         .inclusive = weights.groups[id].inclusive});
  }
  return summary;
}

Summary summary_of_modules(const Summary& listing) {
  Summary summary{
      .file = listing.file, .measure = listing.measure, .total = listing.total, .has_self = true};
  for (const SummaryEntry& entry : listing.entries) {
    const StringId module = summary.strings.intern(listing.strings[entry.module]);
    const StringId name = module == StringId{} ? summary.strings.intern("[unknown]") : module;
    summary.entries.add({.name = name, .module = module, .self = entry.self});
  }
  return summary;
}

}  // namespace proflens
