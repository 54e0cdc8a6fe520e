// Times in a store, which are all UTC.
#pragma once

#include <string>
#include <string_view>

#include "fleet/parquet/columns.h"

namespace proflens {

// Both ends belong to it.
struct Period {
  Timestamp first{INT64_MIN};
  Timestamp last{INT64_MAX};
};

// The day, minute or second that "2026-01-31", "2026-01-31T14:30" or "2026-01-31 14:30:05Z" names.
// Else a UsageError that names `flag`.
Period parse_period(std::string_view flag, const std::string& text);

Timestamp current_time();
std::string day_text(Timestamp time);   // "2026-01-31"
std::string time_text(Timestamp time);  // "2026-01-31T14:30:05Z"

}  // namespace proflens
