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
// Calls `take(index, data)` for each input, in an order of its own.
void load_alike(std::span<const ComparedInput> inputs, Needs needs,
                const std::function<void(size_t, ProfileOrSummary)>& take);

}  // namespace proflens
