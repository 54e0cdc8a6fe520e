#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace proflens {

// In the order in which they are printed. `trace` is empty for all events but tracepoints.
enum class ScriptField : uint8_t {
  comm,
  pid,
  tid,
  cpu,
  time,
  period,
  event,
  trace,
  addr,
  data_src,
  weight,
  ins_lat,
  ip,
  sym,
  symoff,
  dso,
  dsoff,
  srcline,
  brstack,
  brstacksym,
  brstackoff,
  phys_addr,
  data_page_size,
  code_page_size,
  cgroup,
};

inline constexpr auto script_field_names = std::to_array<std::string_view>(
    {"comm",    "pid",        "tid",        "cpu",       "time",           "period",
     "event",   "trace",      "addr",       "data_src",  "weight",         "ins_lat",
     "ip",      "sym",        "symoff",     "dso",       "dsoff",          "srcline",
     "brstack", "brstacksym", "brstackoff", "phys_addr", "data_page_size", "code_page_size",
     "cgroup"});
static_assert(script_field_names[index_of(ScriptField::cgroup)] == "cgroup");

class ScriptFields {
 public:
  constexpr ScriptFields() = default;
  constexpr ScriptFields(std::initializer_list<ScriptField> fields) {
    for (const ScriptField field : fields) set(field, true);
  }

  bool has(ScriptField field) const { return (bits_ & bit(field)) != 0; }
  bool has_any(ScriptFields others) const { return (bits_ & others.bits_) != 0; }
  constexpr void set(ScriptField field, bool shown) {
    bits_ = shown ? bits_ | bit(field) : bits_ & ~bit(field);
  }
  bool operator==(const ScriptFields&) const = default;

 private:
  static constexpr unsigned bit(ScriptField field) { return 1U << static_cast<unsigned>(field); }

  unsigned bits_ = 0;
};

inline constexpr ScriptFields branch_script_fields{ScriptField::brstack, ScriptField::brstacksym,
                                                   ScriptField::brstackoff};
inline constexpr ScriptFields memory_script_fields{
    ScriptField::addr,          ScriptField::data_src,  ScriptField::weight,
    ScriptField::ins_lat,       ScriptField::phys_addr, ScriptField::data_page_size,
    ScriptField::code_page_size};

struct ScriptEventStyle {
  ScriptFields fields;
  bool chains = false;      // a line for each frame; otherwise the sampled address ends the heading
  bool names_data = false;  // `sym` and `dso` are for `addr` too, as with page faults

  bool operator==(const ScriptEventStyle&) const = default;
};

// What times are counted from.
enum class TimeOrigin : uint8_t { clock, first_sample, previous_sample };

struct ScriptStyle {
  IdVector<EventId, ScriptEventStyle> events;
  bool nanoseconds = false;
  TimeOrigin time_origin = TimeOrigin::clock;
  size_t max_stack = 127;
  std::vector<std::string> last_functions;  // a chain ends at the first of these
  bool full_source_paths = false;
  bool kernel_path = false;
  // Names of events. Samples are shown from one of the first kind to one of the second.
  std::string switch_on;
  std::string switch_off;
  bool shows_switches = false;
};

}  // namespace proflens
