#pragma once

#include "io/output.h"
#include "model/profile.h"

namespace proflens {

// OpenTelemetry's ProfilesData, version 1.10, which is also the body of an export request. It has
// a resource for each process, and in it a profile for each sample type.
void write_otlp(Output& out, const Profile& profile, unsigned jobs);

}  // namespace proflens
