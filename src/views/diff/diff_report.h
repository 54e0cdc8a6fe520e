#pragma once

#include <optional>

#include "render/table.h"
#include "views/diff/difference.h"

namespace proflens {

enum class DiffFormat : uint8_t { text, markdown, csv, json };

// Rows that fail the gate are shown whatever the limit.
void write_difference(Output& out, const Difference& difference, DiffFormat format, size_t limit);

// The text format's table, and its sentences as one paragraph.
Table difference_table(const Difference& difference, size_t limit);
std::string difference_flat_profile(const Difference& difference, size_t limit);

}  // namespace proflens
