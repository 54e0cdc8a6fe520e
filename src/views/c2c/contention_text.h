#pragma once

#include "render/table.h"
#include "symbolize/binary_store.h"
#include "views/c2c/contended_lines.h"

namespace proflens {

struct ContentionStyle {
  TableFormat format = TableFormat::text;
  bool only_totals = false;
  bool shows_code = true;  // each access is of one instruction
};

// CSV and JSON have one record for each access to each line.
void write_contention(Output& out, const Profile& profile, BinaryStore& binaries,
                      const ContentionReport& report, const ContentionStyle& style);

}  // namespace proflens
