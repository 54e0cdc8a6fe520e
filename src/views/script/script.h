#pragma once

#include <memory>
#include <vector>

#include "io/output.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"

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

// Prints samples as `perf script` does, in order of time, as the parts of a profile arrive.
class ScriptWriter {
 public:
  ScriptWriter(Output& out, unsigned jobs);
  ~ScriptWriter();

  // Prints the samples from before `complete_before`. Later ones wait, since the next part may
  // have some that belong between them; with UINT64_MAX none does.
  void add(Profile part, BinaryStore& binaries, const ScriptStyle& style, uint64_t complete_before);
  // Those that came in too late a part, and so were printed after later ones.
  size_t late_samples() const { return late_samples_; }

 private:
  class Part;

  Output& out_;
  unsigned jobs_;
  uint64_t newest_printed_ = 0;
  size_t late_samples_ = 0;
  std::vector<std::unique_ptr<Part>> parts_;  // that have samples left
};

}  // namespace proflens
