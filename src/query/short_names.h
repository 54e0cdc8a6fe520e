// --short-names: gives every function its short_name().
#pragma once

#include "base/diagnostics.h"
#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// Functions keep their ids and addresses; views that go by name then add them up.
void shorten_names(Profile& profile);
// Entries that become equal are added up, unless they have inclusive weights, which may overlap.
void shorten_names(FlatProfile& flat_profile, Diagnostics& diagnostics);

// Names functions as the linker does, where that is known.
void restore_mangled_names(Profile& profile);

}  // namespace proflens
