// The lines above the rows of an opreport listing, and which of its counts to read.
#pragma once

#include <string>
#include <vector>

#include "read/format.h"

namespace proflens {

struct OpreportEvent {
  std::string name;
  int64_t period = 1;
};

// Adds the event of a "Counted" or timer line. False for any other line.
bool note_opreport_event(std::string_view line, std::vector<OpreportEvent>& events);

struct OpreportChoice {
  OpreportEvent event;
  // Several columns are added when they split one event by CPU or thread.
  size_t first_column = 0;
  size_t column_count = 1;
};

OpreportChoice choose_opreport_event(std::vector<OpreportEvent> events, size_t count_columns,
                                     const std::string& file, const ReadContext& context);

}  // namespace proflens
