#pragma once

#include <vector>

#include "model/profile_builder.h"
#include "model/read_options.h"

namespace proflens {

// Makes rows of samples that come one by one, each with a time: applies the time ranges and the
// time step that a command needs. The profile has two sample types, of which the first counts
// samples.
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

  Profile& profile_;
  ProfileBuilder& builder_;
  const ReadOptions& read_options_;
  bool has_shares_;
  std::vector<Sample> held_;  // until the last time is known, if a range is a share of the whole
  uint64_t first_ = UINT64_MAX;
  uint64_t last_ = 0;
};

}  // namespace proflens
