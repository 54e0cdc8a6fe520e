#pragma once

#include <optional>
#include <string>

#include "perf_data/header.h"

namespace proflens {

// A record that is no sample, as `perf script` shows it after its thread and time.
std::string record_text(const PerfHeader& header, const Record& record);

// The thread that a record is about, where that may be another than the one that caused it.
std::optional<int32_t> subject_tid(const PerfHeader& header, const Record& record);

}  // namespace proflens
