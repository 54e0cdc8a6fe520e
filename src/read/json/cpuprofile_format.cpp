// V8's .cpuprofile, from Chrome and Node.js: a call tree, and for each sample its node and time.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "read/format.h"
#include "read/json/v8_tree.h"
#include "read/timed_rows.h"

namespace proflens {
namespace {

using V8Value = simdjson::dom::element;

class V8Reader {
 public:
  V8Reader(std::string file, const ReadOptions& read_options)
      : place_{std::move(file)}, read_options_(read_options) {
    builder_.add_sample_type({"samples", "count"});
    profile_.sample_type = builder_.add_sample_type({"cpu", "nanoseconds"});
    profile_.metadata.has_stacks = true;
  }

  Profile read(V8Value root) && {
    const auto has = [&](const char* key) { return root[key].error() == simdjson::SUCCESS; };
    try {
      if (has("head")) {
        place_.enter("head, node");
        tree_.add_nested(root["head"]);
      } else {
        place_.enter("nodes");
        tree_.add_listed(root["nodes"]);
      }
      place_.enter("startTime and endTime");
      const double tick = has("head") ? 1e9 : 1e3;
      const int64_t start = nanoseconds(root["startTime"], tick);
      const int64_t end = nanoseconds(root["endTime"], tick);
      if (has("timeDeltas") || has("timestamps")) {
        add_samples(read_samples(root, has("timeDeltas"), start, end));
      } else {
        add_hit_counts(std::max<int64_t>(end - start, 0));
      }
    } catch (const simdjson::simdjson_error& problem) {
      throw place_.error(problem.error() == simdjson::NO_SUCH_FIELD
                             ? "a required field is missing"
                             : "a value has the wrong type or size");
    }
    return std::move(profile_);
  }

 private:
  struct TimedNode {
    int64_t time = 0;
    V8NodeId node{};
  };

  // A sample lasts until the next, as in Chrome's own view.
  struct TimedNodes {
    std::vector<TimedNode> samples;
    int64_t end = 0;

    Weight duration_of(size_t index) const {
      const int64_t next = index + 1 < samples.size() ? samples[index + 1].time : end;
      return std::max<int64_t>(next - samples[index].time, 0);
    }
  };

  int64_t nanoseconds(V8Value number, double tick) const {
    const double value = number.get_double().value() * tick;
    if (std::abs(value) >= 0x1p62) throw place_.error("the time is out of range");
    return number.is_int64() ? number.get_int64().value() * static_cast<int64_t>(tick)
                             : std::llround(value);
  }

  TimedNodes read_samples(V8Value root, bool has_deltas, int64_t start, int64_t end) {
    place_.enter("samples");
    const simdjson::dom::array ids = root["samples"];
    std::vector<TimedNode> samples;
    samples.reserve(ids.size());
    for (const V8Value id : ids) {
      place_.index = samples.size();
      samples.push_back({0, tree_.with_id(id.get_int64().value())});
      tree_.announce_sampled(samples.back().node);
    }
    place_.enter(has_deltas ? "timeDeltas" : "timestamps", 0);
    int64_t time = start;
    for (const V8Value number : root[place_.field]) {
      if (place_.index >= samples.size() + (has_deltas ? 0 : 1)) {
        throw place_.error("there are more times than samples");
      }
      time = (has_deltas ? time : 0) + nanoseconds(number, 1e3);
      if (time < 0 || time >= int64_t{1} << 62) throw place_.error("the time is out of range");
      // An old file's extra time is the end of its last sample.
      (place_.index < samples.size() ? samples[place_.index].time : end) = time;
      ++place_.index;
    }
    if (place_.index < samples.size()) throw place_.error("there are fewer times than samples");
    // Times can be slightly out of order.
    if (!std::ranges::is_sorted(samples, {}, &TimedNode::time))
      std::ranges::stable_sort(samples, {}, &TimedNode::time);
    return {std::move(samples), end};
  }

  StackId stack_of(V8NodeId node) {
    place_.enter("nodes", index_of(node));
    return tree_.stack_of(node);
  }

  void add_samples(const TimedNodes& timeline) {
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
  void add_sums_of_nodes(const TimedNodes& timeline) {
    IdVector<V8NodeId, std::array<Weight, 2>> sums(tree_.nodes().size());
    std::vector<TimedNode> firsts;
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
      place_.index = index_of(node);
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

  V8Place place_;
  const ReadOptions& read_options_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  V8Tree tree_{profile_, builder_, place_};
};

// simdjson does not say where the fault is, and the slower parser does.
Error json_syntax_error(const Input& input, std::string_view text, simdjson::error_code code) {
  try {
    const auto keep_nothing = [](int, nlohmann::json::parse_event_t, nlohmann::json&) {
      return false;
    };
    std::ignore = nlohmann::json::parse(text, keep_nothing);
  } catch (const nlohmann::json::parse_error& problem) {
    return Error::at_offset(
        input.name(), problem.byte - 1,
        problem.byte > text.size() ? "the JSON is cut short" : "not valid JSON");
  } catch (const nlohmann::json::exception& problem) {
    return Error::in_file(input.name(), problem.what());
  }
  return Error::in_file(input.name(), simdjson::error_message(code));
}

Match detect_cpuprofile(Input& input) {
  const std::string_view head = trim(without_byte_order_mark(input.peek(4096)));
  if (!head.starts_with('{')) return Match::no;
  const bool has_key = std::ranges::any_of(
      std::array{R"("callFrame")", R"("functionName")", R"("startTime")", R"("timeDeltas")"},
      [&](std::string_view key) { return contains(head, key); });
  return has_key ? Match::likely : Match::no;
}

// With the room that simdjson reads into after it, which growing the string would copy it for.
std::string read_padded_json(Input& input) {
  const uint64_t size = input.size().value_or(UINT64_MAX);
  if (size > limits::whole_input_bytes) {
    std::string bytes = input.read_all();
    bytes.reserve(bytes.size() + simdjson::SIMDJSON_PADDING);
    return bytes;
  }
  std::string bytes(size + simdjson::SIMDJSON_PADDING, '\0');
  bytes.resize(input.read(std::span(bytes).first(size)));
  return bytes;
}

AnyProfile read_cpuprofile(Input& input, const ReadContext& context) {
  const std::string bytes = read_padded_json(input);
  const std::string_view text = without_byte_order_mark(bytes);
  simdjson::dom::parser parser;
  V8Value root;
  // Each frame of the nested layout is an object in an array.
  simdjson::error_code code =
      parser.allocate(text.size(), std::min(text.size() + 1, 2 * limits::stack_depth));
  if (code == simdjson::SUCCESS) code = parser.parse(text.data(), text.size(), false).get(root);
  if (code != simdjson::SUCCESS) throw json_syntax_error(input, text, code);
  return V8Reader(input.name(), context.read_options).read(root);
}

}  // namespace

extern const Format cpuprofile_format{"cpuprofile", detect_cpuprofile, read_cpuprofile};

}  // namespace proflens
