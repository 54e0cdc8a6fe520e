#pragma once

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
  TimedRows(Profile& profile, ProfileBuilder& builder, const ReadOptions& read_options);

  void add(StackId stack, const Context& context, Weight weight, uint64_t time);
  // Also sets the metadata's first time and duration.
  void finish();

 private:
  struct Sample {
    StackId stack;
    ContextId context;
    Weight weight;
    uint64_t time;
  };
  bool is_wanted(uint64_t time) const;
  void add_row(const Sample& sample);
  ThreadId thread_of(const Context& context);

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
