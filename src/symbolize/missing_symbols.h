#pragma once

#include <string_view>

#include "base/diagnostics.h"
#include "model/profile.h"

namespace proflens {

// A few words for a status, such as "not found".
std::string_view describe(SymbolStatus status);

// One warning: which binaries lack symbols, how much weight they hold, and what to do.
void warn_of_missing_symbols(const Profile& profile, Diagnostics& diagnostics);

}  // namespace proflens
