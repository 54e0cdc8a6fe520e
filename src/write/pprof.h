#pragma once

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// pprof's profile.proto, gzipped: every sample type, with labels, addresses and build ids.
void write_pprof(Output& out, const Profile& profile);

}  // namespace proflens
