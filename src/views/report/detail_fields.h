// The rest of the table of fields.h.
#pragma once

#include <span>

#include "views/report/fields.h"

namespace proflens {

// The keys for branches, memory accesses and tracepoints.
std::span<const FieldSpec> detail_fields();
// One for each place in ReportOptions::label_keys.
std::span<const FieldSpec> label_fields();

}  // namespace proflens
