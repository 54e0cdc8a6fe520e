#pragma once

#include <string>

#include "io/output.h"
#include "views/diff/difference.h"

namespace proflens {

enum class DiffFormat : uint8_t { text, markdown, csv, json };

// Rows that fail the gate are shown whatever the limit.
void write_difference(Output& out, const Difference& difference, DiffFormat format, size_t limit);

// How far to trust a row that is significant.
std::string diff_noise_sentence(const Difference& difference);

}  // namespace proflens
