#pragma once

#include <cstdint>

// The field numbers of pprof's profile.proto, for its reader and its writer.
namespace proflens::pprof {

namespace profile {
enum Field : uint8_t {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string_table,
  drop_frames,
  keep_frames,
  time_nanos,
  duration_nanos,
  period_type,
  period,
  comment,
  default_sample_type,
  doc_url,
};
}
namespace value_type {
enum Field : uint8_t { type = 1, unit };
}
namespace sample {
enum Field : uint8_t { location_id = 1, value, label };
}
namespace label {
enum Field : uint8_t { key = 1, str, num, num_unit };
}
namespace mapping {
enum Field : uint8_t {
  id = 1,
  memory_start,
  memory_limit,
  file_offset,
  filename,
  build_id,
  has_functions,
  has_filenames,
  has_line_numbers,
  has_inline_frames,
};
}
namespace location {
enum Field : uint8_t { id = 1, mapping_id, address, line, is_folded };
}
namespace line {
enum Field : uint8_t { function_id = 1, line, column };
}
namespace function {
enum Field : uint8_t { id = 1, name, system_name, filename, start_line };
}

}  // namespace proflens::pprof
