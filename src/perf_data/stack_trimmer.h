// A copied stack always takes the size that was asked for, up to 64 KB, though a thread may use a
// twentieth of it. In a compressed file all of that has to be inflated. Cutting the unused part at
// once lets the next record be inflated over it, in memory that is still in the processor's cache:
//
//   | fields | size 65528 | used bytes | unused ...................... | used size | more fields |
//   | fields | size 3008  | used bytes | 8 | used size | more fields |
//
// Eight unused bytes stay, since a copy that is full tells that the stack went on.
#pragma once

#include <optional>
#include <span>

#include "perf_data/header.h"

namespace proflens {

class StackTrimmer {
 public:
  // None unless all events that have samples copy stacks, and to one place in their records.
  static std::optional<StackTrimmer> for_events(const PerfHeader& header);

  // Trims the whole samples among `records`, and closes the gaps. Returns the size that is left.
  size_t trim(std::span<char> records) const;

 private:
  StackTrimmer(const PerfEvent& event, std::endian order)
      : attribute_(event.attribute), fixed_bytes_(event.layout.fixed_bytes), order_(order) {}

  std::span<char> shorten(std::span<char> sample) const;

  Attribute attribute_;
  size_t fixed_bytes_;
  std::endian order_;
};

}  // namespace proflens
