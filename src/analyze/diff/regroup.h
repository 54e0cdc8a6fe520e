// Summaries whose entries are groups or modules, for comparing by those.
#pragma once

#include "analyze/groups.h"

namespace proflens {

Summary summary_of_groups(const GroupWeights& weights, const GroupRules& rules);
// Has self weights only: the inclusive weights of a module's functions overlap.
Summary summary_of_modules(const Summary& listing);

}  // namespace proflens
