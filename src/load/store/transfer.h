// How proflens-fleet hands the profiles of a store to proflens through a pipe: their tables as
// they lie in memory. This is no stored format; both ends must come from one build.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "io/file.h"
#include "io/output.h"
#include "model/profile.h"

namespace proflens {

void send_profile(Output& out, Profile profile, Diagnostics& diagnostics);
void send_end(Output& out);
void send_failure(Output& out, std::string message, bool is_usage_error);
// Nothing at the end. Throws a failure that was sent.
std::optional<Profile> receive_profile(const File& pipe, Diagnostics& diagnostics);

}  // namespace proflens
