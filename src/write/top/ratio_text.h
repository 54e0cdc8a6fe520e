#pragma once

#include <array>
#include <string>

#include "analyze/ratio.h"
#include "write/table.h"

namespace proflens {

// `top --ratio`. `names` are those of the numerator and the denominator.
void write_ratio(Output& out, const RatioView& view, const std::array<std::string, 2>& names,
                 TableFormat format);

}  // namespace proflens
