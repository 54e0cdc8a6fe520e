#pragma once

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// speedscope's own JSON: one sampled profile of the chosen sample type, with equal stacks added up.
void write_speedscope(Output& out, const Profile& profile, unsigned jobs);

}  // namespace proflens
