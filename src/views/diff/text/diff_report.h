#pragma once

#include <optional>
#include <string>

#include "io/output.h"
#include "render/prose.h"
#include "views/diff/difference.h"

namespace proflens {

enum class DiffOrder : uint8_t { size, growth, ratio };

struct DiffStyle {
  ReportFormat format = ReportFormat::text;
  // So many rows, significant or not, and any that fail the gate. Without it, text and Markdown
  // have the significant rows, and CSV and JSON all.
  std::optional<size_t> limit;
  DiffOrder order = DiffOrder::size;
  bool only_rows_before = false;
  size_t width = default_text_width;
};

void write_difference(Output& out, const Difference& difference, const DiffStyle& style);

// How far to trust a row that is significant.
std::string diff_noise_sentence(const Difference& difference);

}  // namespace proflens
