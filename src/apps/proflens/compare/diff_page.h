// The page of `diff --html`.
#pragma once

#include <array>
#include <string>

#include "apps/proflens/compare/diff_inputs.h"

namespace proflens {

std::string diff_page_text(const Difference& difference, const std::array<LoadedSide, 2>& sides,
                           const LoadOptions& load, Diagnostics& diagnostics);

}  // namespace proflens
