#pragma once

#include <span>
#include <vector>

#include "io/output.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

namespace proflens {

struct TimedSample {
  uint64_t time = 0;
  Weight period = 0;
  RowId row{};
};

// Of a profile that was loaded with exact times and a row for each sample. Those of equal times,
// or of none, keep the input's order.
std::vector<TimedSample> samples_in_time_order(const Profile& profile);

// How far each location is from the start of its symbol; 0 where that is not known.
IdVector<LocationId, uint64_t> symbol_offsets(const Profile& profile, BinaryStore& binaries);

// In the order in which they are printed. `trace` is empty for all events but tracepoints.
enum class ScriptField : uint8_t {
  comm,
  pid,
  tid,
  cpu,
  time,
  period,
  event,
  ip,
  sym,
  symoff,
  dso,
  trace
};

class ScriptFields {
 public:
  bool has(ScriptField field) const { return (bits_ & bit(field)) != 0; }
  void set(ScriptField field, bool shown) {
    bits_ = shown ? bits_ | bit(field) : bits_ & ~bit(field);
  }

 private:
  static unsigned bit(ScriptField field) { return 1U << static_cast<unsigned>(field); }
  unsigned bits_ = 0;
};

struct ScriptEventStyle {
  ScriptFields fields;
  bool chains = false;  // a line for each frame; otherwise the sampled address ends the heading
};

struct ScriptStyle {
  IdVector<EventId, ScriptEventStyle> events;
  bool nanoseconds = false;
  size_t max_stack = 127;
};

// Prints samples as `perf script` does. `symbol_offsets` has each location's offset in its symbol.
void write_script(Output& out, const Profile& profile, std::span<const TimedSample> samples,
                  const IdVector<LocationId, uint64_t>& symbol_offsets, const ScriptStyle& style,
                  unsigned jobs);

}  // namespace proflens
