#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace proflens {

// How many samples have a stack that stops short of its thread's first function.
struct EarlyEnds {
  uint64_t count = 0;  // 0 when they are too few to matter
  uint64_t examined = 0;

  void add(const EarlyEnds& other) {
    count += other.count;
    examined += other.examined;
  }
  // For headings and warnings. A pprof file or a store carries the counts as this comment.
  std::string text() const;
  // Adds the counts that text() put in a comment; false for any other comment.
  bool add_from_text(std::string_view comment);
};

}  // namespace proflens
