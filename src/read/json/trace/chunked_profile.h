#pragma once

#include <optional>
#include <vector>

#include "read/json/v8/v8_tree.h"
#include "read/sample_stream.h"

namespace proflens {

// A CPU profile of V8 as a trace holds it: a "Profile" event, and "ProfileChunk" events that add
// nodes and samples.
class ChunkedProfile {
 public:
  ChunkedProfile(SampleStream& stream, JsonPlace& place)
      : place_(place), tree_(stream.profile(), stream.builder(), place) {}

  // `data` is the event's args.data.
  void start(int64_t time, std::optional<JsonValue> data);
  void add_chunk(int64_t time, JsonValue data);
  // An old trace has a whole .cpuprofile in one event.
  void add_whole(JsonValue profile);

  bool has_start() const { return start_.has_value(); }
  size_t size() const { return node_ids_.size(); }
  int64_t first_time() const { return *start_; }
  int64_t last_time() const { return last_chunk_time_; }
  void move_to(SampleStream& stream, ContextId context);

 private:
  struct Chunk {
    int64_t time;
    size_t begin;
    size_t end;
  };

  void add_samples(int64_t time, std::optional<JsonValue> profile, std::optional<JsonValue> deltas);

  JsonPlace& place_;
  V8Tree tree_;
  std::optional<int64_t> start_;
  // On V8's clock, which need not be the trace's.
  std::optional<int64_t> stated_start_;
  std::optional<int64_t> stated_end_;
  int64_t last_chunk_time_ = 0;
  std::vector<Chunk> chunks_;
  std::vector<int64_t> node_ids_;
  std::vector<int64_t> deltas_;
};

}  // namespace proflens
