#pragma once

#include <string>

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// One sorted line for each distinct path of names, with the chosen sample type.
void write_folded(Output& out, const Profile& profile, unsigned jobs);

}  // namespace proflens
