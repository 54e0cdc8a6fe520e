// V8's .cpuprofile, from Chrome and Node.js: a call tree, and for each sample its node and time.
#include <algorithm>

#include "base/limits.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/json/json_outline.h"
#include "read/json/v8/v8_tree.h"
#include "read/timed_rows.h"

namespace proflens {
namespace {

class V8Reader {
 public:
  V8Reader(std::string file, const ReadOptions& read_options)
      : place_{std::move(file)}, read_options_(read_options) {
    builder_.add_sample_type({"samples", "count"});
    profile_.sample_type = builder_.add_sample_type({"cpu", "nanoseconds"});
    profile_.metadata.has_stacks = true;
  }

  Profile read(JsonValue root) && {
    const auto has = [&](const char* key) { return root[key].error() == simdjson::SUCCESS; };
    try {
      if (has("head")) {
        place_.enter("head, node");
        tree_.add_nested(root["head"]);
      } else {
        place_.enter("nodes");
        tree_.add_listed(root["nodes"]);
      }
      tree_.link();
      place_.enter("startTime and endTime");
      const double tick = has("head") ? 1e9 : 1e3;
      const int64_t start = place_.nanoseconds(root["startTime"], tick);
      const int64_t end = place_.nanoseconds(root["endTime"], tick);
      if (has("timeDeltas") || has("timestamps")) {
        add_samples(read_samples(root, has("timeDeltas"), start, end));
      } else {
        add_hit_counts(std::max<int64_t>(end - start, 0));
      }
    } catch (const simdjson::simdjson_error& problem) {
      throw place_.error(problem);
    }
    return std::move(profile_);
  }

 private:
  V8Samples read_samples(JsonValue root, bool has_deltas, int64_t start, int64_t end) {
    place_.enter("samples");
    const simdjson::dom::array ids = root["samples"];
    std::vector<V8Samples::Sample> samples;
    samples.reserve(ids.size());
    for (const JsonValue id : ids) {
      place_.index = samples.size();
      samples.push_back({0, tree_.with_id(id.get_int64().value())});
      tree_.announce_sampled(samples.back().node);
    }
    place_.enter(has_deltas ? "timeDeltas" : "timestamps", 0);
    int64_t time = start;
    for (const JsonValue number : root[place_.field]) {
      if (place_.index >= samples.size() + (has_deltas ? 0 : 1)) {
        throw place_.error("there are more times than samples");
      }
      time = (has_deltas ? time : 0) + place_.nanoseconds(number, 1e3);
      if (time < 0 || time >= limits::time_ns) throw place_.error(time_out_of_range());
      // An old file's extra time is the end of its last sample.
      (place_.index < samples.size() ? samples[place_.index].time : end) = time;
      ++place_.index;
    }
    if (place_.index < samples.size()) throw place_.error("there are fewer times than samples");
    V8Samples timeline{std::move(samples), end};
    timeline.sort();
    return timeline;
  }

  StackId stack_of(V8NodeId node) {
    place_.enter("nodes", index_of(node));
    return tree_.stack_of(node);
  }

  void add_samples(const V8Samples& timeline) {
    profile_.metadata.has_times = true;
    if (timeline.samples.empty()) return;
    if (read_options_.time_step == 0 && !read_options_.samples &&
        read_options_.time_ranges.empty()) {
      add_sums_of_nodes(timeline);
      return;
    }
    TimedRows rows(profile_, builder_, read_options_);
    for (size_t index = 0; index < timeline.samples.size(); ++index) {
      const auto [time, node] = timeline.samples[index];
      rows.add(stack_of(node), {}, timeline.duration_of(index), time);
    }
    rows.finish();
  }

  // Without times, a node's samples are one row, so the row is sought once and not for each sample.
  void add_sums_of_nodes(const V8Samples& timeline) {
    IdVector<V8NodeId, std::array<Weight, 2>> sums(tree_.nodes().size());
    std::vector<V8Samples::Sample> firsts;
    firsts.reserve(sums.size());
    for (size_t index = 0; index < timeline.samples.size(); ++index) {
      auto& [count, duration] = sums[timeline.samples[index].node];
      if (count++ == 0) firsts.push_back(timeline.samples[index]);
      duration += timeline.duration_of(index);  // all together are less than 2^62
    }
    for (const V8NodeId node : sums.ids()) {
      if (sums[node][0] > 0) stack_of(node);
    }
    const ContextId context = builder_.context({});
    for (const auto& [time, node] : firsts)
      builder_.add_row(tree_.nodes()[node].stack, context, sums[node], time);
    profile_.metadata.first_time = firsts.front().time;
    profile_.metadata.duration_ns = timeline.samples.back().time - firsts.front().time;
  }

  void add_hit_counts(int64_t duration) {
    Weight all_hits = 0;
    for (const V8NodeId node : tree_.nodes().ids()) {
      place_.enter("nodes", index_of(node));
      add_weight(all_hits, tree_.nodes()[node].hits);
      if (tree_.nodes()[node].hits > 0) tree_.announce_sampled(node);
    }
    profile_.metadata.duration_ns = duration;
    const ContextId context = builder_.context({});
    if (all_hits == 0) return;
    for (const V8NodeId node : tree_.nodes().ids()) {
      const Weight hits = tree_.nodes()[node].hits;
      if (hits == 0) continue;
      builder_.add_row(stack_of(node), context, std::array{hits, hits * (duration / all_hits)});
    }
  }

  JsonPlace place_;
  const ReadOptions& read_options_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  V8Tree tree_{profile_, builder_, place_};
};

Match detect_cpuprofile(Input& input) {
  return outline_json(input).kind == JsonKind::cpuprofile ? Match::certain : Match::no;
}

AnyProfile read_cpuprofile(Input& input, const ReadContext& context) {
  const JsonDocument document(input);
  // The inspector's protocol wraps it.
  const JsonValue root = member(document.root(), "profile").value_or(document.root());
  return V8Reader(input.name(), context.read_options).read(root);
}

}  // namespace

extern const Format cpuprofile_format{"cpuprofile", detect_cpuprofile, read_cpuprofile};

}  // namespace proflens
