// Times in a store, which are kept in UTC.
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
// A time may end in its zone, as "+02:00". "7d" is the moment seven days ago; h and w work too.
// Else a UsageError that names `flag`.
Period parse_period(std::string_view flag, const std::string& text);

Timestamp current_time();
std::string day_text(Timestamp time);   // "2026-01-31"
std::string time_text(Timestamp time);  // "2026-01-31T14:30:05Z"
int64_t day_number(Timestamp time);     // since 1970
std::string week_text(Timestamp time);  // the day of its Monday

}  // namespace proflens
