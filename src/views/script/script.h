#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/output.h"
#include "model/profile.h"
#include "symbolize/binary_store.h"
#include "views/script/script_style.h"

namespace proflens {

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
  struct Due;

  void follow_switches(std::vector<Due>& due, const ScriptStyle& style);
  void shift_times(std::span<Due> due, TimeOrigin origin);
  void print_in_order(std::span<const Due> all);

  Output& out_;
  unsigned jobs_;
  uint64_t newest_printed_ = 0;
  size_t late_samples_ = 0;
  std::optional<bool> is_switched_on_;
  std::optional<uint64_t> origin_;
  std::vector<std::unique_ptr<Part>> parts_;  // that have samples left
};

}  // namespace proflens
