// The field numbers of OpenTelemetry's profiles.proto, as in versions 1.10 and 1.11.
#pragma once

#include <cstdint>
#include <string_view>

namespace proflens::otlp {

namespace data {
enum Field : uint8_t { resource_profiles = 1, dictionary };
}
namespace resource_profiles {
enum Field : uint8_t { resource = 1, scope_profiles };
}
namespace resource {
enum Field : uint8_t { attributes = 1 };
}
namespace scope_profiles {
enum Field : uint8_t { scope = 1, profiles };
}
namespace scope {
enum Field : uint8_t { name = 1, version, attributes };
}
namespace dictionary {
enum Field : uint8_t { mappings = 1, locations, functions, links, strings, attributes, stacks };
}
namespace profile {
enum Field : uint8_t {
  sample_type = 1,
  samples,
  time,
  duration,
  period_type,
  period,
  id,
  dropped_attributes,
  payload_format,
  payload,
  attributes,
};
}
namespace value_type {
enum Field : uint8_t { type = 1, unit };
}
namespace sample {
enum Field : uint8_t { stack = 1, attributes, link, values, timestamps };
}
namespace stack {
enum Field : uint8_t { locations = 1 };
}
namespace location {
enum Field : uint8_t { mapping = 1, address, lines, attributes };
}
namespace line {
enum Field : uint8_t { function = 1, line, column };
}
namespace function {
enum Field : uint8_t { name = 1, system_name, filename, start_line };
}
namespace mapping {
enum Field : uint8_t { start = 1, limit, file_offset, filename, attributes };
}
namespace link {
enum Field : uint8_t { trace_id = 1, span_id };
}
// An entry of the dictionary's table.
namespace attribute {
enum Field : uint8_t { key = 1, value, unit };
}
// What a resource or a scope has.
namespace key_value {
enum Field : uint8_t { key = 1, value, key_index };
}
namespace any_value {
enum Field : uint8_t { string = 1, boolean, integer, real, array, pairs, bytes, string_index };
}

// Of the semantic conventions.
namespace key {
inline constexpr std::string_view pid = "process.pid";
inline constexpr std::string_view tid = "thread.id";
inline constexpr std::string_view thread_name = "thread.name";
inline constexpr std::string_view cpu = "cpu.logical_number";
inline constexpr std::string_view frame_type = "profile.frame.type";
inline constexpr std::string_view build_id = "process.executable.build_id.gnu";
inline constexpr std::string_view default_sample_type = "pprof.scope.default_sample_type";
}  // namespace key

}  // namespace proflens::otlp
