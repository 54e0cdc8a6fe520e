#include "read/json/trace/chunked_profile.h"

#include <algorithm>

#include "base/limits.h"
#include "read/input_limits.h"

namespace proflens {

void ChunkedProfile::start(int64_t time, std::optional<JsonValue> data) {
  start_ = time;
  if (const auto stated = data ? member(*data, "startTime") : std::nullopt) {
    stated_start_ = place_.nanoseconds(*stated, 1e3);
  }
}

void ChunkedProfile::add_chunk(int64_t time, JsonValue data) {
  if (const auto end = member(data, "endTime")) stated_end_ = place_.nanoseconds(*end, 1e3);
  add_samples(time, member(data, "cpuProfile"), member(data, "timeDeltas"));
}

void ChunkedProfile::add_whole(JsonValue profile) {
  start_ = stated_start_ = place_.nanoseconds(profile["startTime"], 1e3);
  stated_end_ = place_.nanoseconds(profile["endTime"], 1e3);
  add_samples(*stated_end_, profile, member(profile, "timeDeltas"));
}

void ChunkedProfile::add_samples(int64_t time, std::optional<JsonValue> profile,
                                 std::optional<JsonValue> deltas) {
  const size_t event = place_.index;
  const size_t begin = node_ids_.size();
  if (const auto nodes = profile ? member(*profile, "nodes") : std::nullopt) {
    tree_.add_listed(*nodes);
    place_.index = event;
  }
  if (const auto samples = profile ? member(*profile, "samples") : std::nullopt) {
    for (const JsonValue id : *samples) node_ids_.push_back(id.get_int64());
  }
  if (deltas) {
    for (const JsonValue delta : *deltas) deltas_.push_back(place_.nanoseconds(delta, 1e3));
  }
  if (deltas_.size() != node_ids_.size())
    throw place_.error("samples and timeDeltas differ in length");
  chunks_.push_back({time, begin, node_ids_.size()});
  last_chunk_time_ = std::max(last_chunk_time_, time);
}

void ChunkedProfile::move_to(SampleStream& stream, ContextId context) {
  place_.enter("a profile's nodes");
  tree_.link(true);
  std::ranges::stable_sort(chunks_, {}, &Chunk::time);
  V8Samples timeline;
  timeline.samples.reserve(size());
  int64_t time = *start_;
  for (const Chunk& chunk : chunks_) {
    for (size_t at = chunk.begin; at < chunk.end; ++at) {
      place_.enter("a profile's samples", timeline.samples.size());
      time += deltas_[at];
      if (time < 0 || time >= limits::time_ns) throw place_.error(time_out_of_range());
      timeline.samples.push_back({time, tree_.with_id(node_ids_[at])});
      tree_.announce_sampled(timeline.samples.back().node);
    }
  }
  if (stated_start_ && stated_end_) {
    const int64_t duration = std::clamp<int64_t>(*stated_end_ - *stated_start_, 0, limits::time_ns);
    timeline.end = *start_ + duration;
  }
  timeline.sort();
  for (size_t at = 0; at < timeline.samples.size(); ++at) {
    stream.add({.stack = tree_.stack_of(timeline.samples[at].node),
                .context = context,
                .weight = timeline.duration_of(at),
                .time = static_cast<uint64_t>(timeline.samples[at].time)});
  }
}

}  // namespace proflens
