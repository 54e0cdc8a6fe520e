#pragma once

#include <string>
#include <vector>

#include "model/profile_builder.h"
#include "read/timed_rows.h"

namespace proflens {

// Where a sample was taken.
struct SampleSource {
  int32_t pid = -1;
  int32_t tid = -1;
  StringId thread_name{};
  int32_t cpu = -1;
  std::vector<Label> labels;
};

// A profile in the making, for formats whose samples have events, threads and times. It has the
// sample types "samples" and "period", whose unit is that of each event.
class SampleStream {
 public:
  explicit SampleStream(const ReadOptions& read_options);

  Profile& profile() { return profile_; }
  ProfileBuilder& builder() { return builder_; }
  TimedRows& rows() { return rows_; }
  const ReadOptions& read_options() const { return read_options_; }
  StringId intern(std::string_view text) { return profile_.strings.intern(text); }

  // Finds or adds it. The event of the lowest rank comes first, and so is the default.
  EventId event(std::string_view name, std::string_view unit, int rank = 0);
  // Without what the command will not look at.
  ContextId context(EventId event, const SampleSource& source);
  // For a sample that has no frames.
  StackId unknown_stack();
  void add(const TimedRows::Sample& sample);

  Profile finish() &&;

 private:
  void order_events();

  const ReadOptions& read_options_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  TimedRows rows_{profile_, builder_, read_options_};
  HashMap<std::string, EventId> events_;
  IdVector<EventId, int> ranks_;
  StackId unknown_stack_ = no_id<StackId>;
};

// A profile of one event reads like a pprof file: its weight is a sample type of that name.
Profile with_only_event_as_sample_type(Profile profile);

}  // namespace proflens
