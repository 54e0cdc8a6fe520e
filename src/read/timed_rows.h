#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "base/hash.h"
#include "model/profile_builder.h"
#include "model/read_options.h"

namespace proflens {

// Makes rows of samples that come one by one, each with a time: applies the time ranges and the
// time step that a command needs, and keeps the samples if it wants them. The profile has two
// sample types, of which the first counts samples.
class TimedRows {
 public:
  struct Sample {
    StackId stack{};
    ContextId context{};
    Weight weight = 0;
    uint64_t time = 0;
    Weight count = 1;
    bool lasts = false;  // for `weight` nanoseconds, so a time range may take a part of it
  };

  TimedRows(Profile& profile, ProfileBuilder& builder, const ReadOptions& read_options);

  void add(StackId stack, const Context& context, Weight weight, uint64_t time);
  void add(const Sample& sample);
  // Makes the recording cover a time in which it has no sample.
  void reach(uint64_t first, uint64_t last) {
    first_ = std::min(first_, first);
    last_ = std::max(last_, last);
  }
  ThreadId thread_of(const Context& context);
  // Also sets the metadata's first time and duration.
  void finish();

 private:
  bool is_wanted(uint64_t time) const;
  void add_wanted(const Sample& sample);
  void add_wanted_parts(Sample sample);
  void add_row(const Sample& sample);

  Profile& profile_;
  ProfileBuilder& builder_;
  const ReadOptions& read_options_;
  bool has_shares_;
  std::vector<Sample> held_;  // until the last time is known, if a range is a share of the whole
  HashMap<std::array<int32_t, 2>, ThreadId> threads_;  // by pid and tid
  uint64_t first_ = UINT64_MAX;
  uint64_t last_ = 0;
};

}  // namespace proflens
