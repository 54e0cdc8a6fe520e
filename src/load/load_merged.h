#pragma once

#include <span>
#include <string>

#include "load/loader.h"

namespace proflens {

// Loads one or more inputs in parallel and adds them up; the result does not depend on --jobs.
// They must all be profiles or all be listings. Unless all events are needed, perf's "period"
// takes its event's name, so that unlike events are refused as unlike units are.
ProfileOrSummary load_merged(Loader& loader, std::span<const std::string> paths, const Needs& needs,
                             Diagnostics& diagnostics);

}  // namespace proflens
