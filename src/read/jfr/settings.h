#pragma once

#include <string>

#include "read/jfr/chunk.h"

namespace proflens::jfr {

// How the samples were taken. async-profiler says so only in its first chunk, so this outlives one.
struct Settings {
  void add(const Chunk& chunk);

  int32_t pid = -1;
  // The JDK's own sampler.
  int64_t period_ns = 20'000'000;
  // async-profiler, and Datadog's fork of it.
  bool chunk_is_async = false;
  std::string event;  // "cpu", "wall", "cache-misses"; empty until it is known
  bool adds_wall_samples = false;

  bool samples_a_clock() const;
  int64_t interval() const;  // in nanoseconds, or else in events
  int64_t wall_interval_ns() const;

 private:
  void add_setting(const Chunk& chunk, const FieldValues& setting);

  int64_t interval_ = 0;
  int64_t wall_interval_ns_ = 0;
};

}  // namespace proflens::jfr
