#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "base/cursor.h"
#include "perf_data/header.h"

namespace proflens {

// The parts of a recording's tracing data, which is a copy of some files of tracefs.
struct TracingData {
  struct FormatText {
    std::string_view system;
    std::string_view text;
    uint64_t file_offset = 0;
  };

  // Empty for a recording that has none. Throws where it is damaged.
  explicit TracingData(const PerfHeader& header);

  std::map<uint64_t, FormatText> formats;  // by their ID, which is their events' config
  std::string_view constant_strings;       // of the kernel, which fields may point to
  int long_size = 8;
};

}  // namespace proflens
