#pragma once

#include <functional>
#include <span>
#include <string>

#include "load/loader.h"

namespace proflens {

struct ComparedInput {
  Loader* loader;
  std::string path;
};

// Loads inputs that will be compared, each once. If some come with inlined frames, those are looked
// up for the others too, or the inlined functions would all look new or gone.
// Calls `take(index, data)` for each input, on several threads at once.
void load_alike(std::span<const ComparedInput> inputs, const ReadOptions& read_options,
                const std::function<void(size_t, AnyProfile)>& take);

// Loads one or more inputs in parallel and adds them up; the result does not depend on --jobs.
// They must all be profiles or all be listings. Unless all events are needed, perf's "period"
// takes its event's name, so that unlike events are refused as unlike units are.
AnyProfile load_merged(Loader& loader, std::span<const std::string> paths,
                       const ReadOptions& read_options, Diagnostics& diagnostics);

}  // namespace proflens
