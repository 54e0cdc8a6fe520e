#pragma once

#include <string>

#include "base/diagnostics.h"
#include "io/input.h"
#include "symbolize/histogram.h"

namespace proflens {

// How to read /proc/profile. util-linux reads each bucket as if it were the next one.
enum class LinuxBins : uint8_t { right, util_linux };

// The content of /proc/profile: the step, and a counter for each `step` bytes from `_stext` on.
struct LinuxProfile {
  std::string file;
  std::string bytes;
  std::endian order = std::endian::native;

  CounterWords words() const { return {bytes, order}; }
  uint32_t step() const { return words()[0]; }
};

LinuxProfile read_linux_profile(Input& input, LinuxBins bins, bool detect_byte_order);

// `kernel` may have all of a map's symbols. The result has those from `_stext` to `_etext`.
Histogram divide_linux_profile(const LinuxProfile& profile, ProgramText kernel, LinuxBins bins,
                               Histogram::Detail detail, Diagnostics& diagnostics);

}  // namespace proflens
