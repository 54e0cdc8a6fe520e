// speedscope's own format: frames, and a list of profiles, each of which becomes a thread.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "read/format.h"
#include "read/input_limits.h"
#include "read/json/json_document.h"
#include "read/json/json_outline.h"
#include "read/sample_stream.h"
#include "read/stack_tree.h"

namespace proflens {
namespace {

class SpeedscopeReader {
 public:
  SpeedscopeReader(const std::string& file, const ReadOptions& read_options)
      : place_{file}, stream_(read_options), tree_(stream_.profile(), file) {}

  Profile read(JsonValue root) && {
    is_ours_ = text_member(root, "exporter") == "proflens";
    // Ours has equal stacks added up.
    bool has_times = !is_ours_;
    try {
      add_frames(root);
      place_.enter("profiles");
      const simdjson::dom::array profiles = root["profiles"];
      choose_decimals(profiles);
      int32_t number = 0;
      for (const JsonValue profile : profiles) {
        place_.within = fmt::format("profiles[{}].", number++);
        add_profile(profile, number);
        has_times &= is_time_;
      }
    } catch (const simdjson::simdjson_error& problem) {
      throw place_.error(problem);
    }
    Profile profile = with_only_event_as_sample_type(std::move(stream_).finish());
    profile.metadata.has_times = has_times;
    return profile;
  }

 private:
  void add_frames(JsonValue root) {
    place_.enter("shared.frames");
    for (const JsonValue frame : root["shared"]["frames"]) {
      place_.index = frames_.size();
      const std::string_view name = frame["name"];
      if (name.size() > limits::name_bytes) throw place_.error(name_too_long());
      const auto line = member(frame, "line");
      frames_.push_back(stream_.builder().named_location(
          name.empty() ? "(anonymous)" : name, text_member(frame, "file"),
          line ? static_cast<uint32_t>(std::clamp<double>(*line, 0, INT32_MAX)) : 0));
    }
  }

  // Weights without a unit keep up to six decimals, unless they share the file with other ones.
  void choose_decimals(simdjson::dom::array profiles) {
    constexpr int max_decimals = 6;
    const auto has_unit = [](JsonValue profile) {
      return find_scaled_unit(text_member(profile, "unit")).has_value();
    };
    for (const JsonValue profile : profiles) {
      if (has_unit(profile)) return;
    }
    const auto widen_for = [&](double number) {
      const auto is_whole = [](double value) { return std::abs(value - std::round(value)) < 1e-7; };
      while (decimals_ < max_decimals && !is_whole(number * std::pow(10.0, decimals_))) ++decimals_;
    };
    for (const JsonValue profile : profiles) {
      if (const auto weights = member(profile, "weights")) {
        for (const JsonValue weight : *weights) widen_for(weight);
      } else if (const auto events = member(profile, "events")) {
        for (const JsonValue event : *events) widen_for(event["at"]);
      }
    }
  }

  void add_profile(JsonValue profile, int32_t number) {
    place_.enter("type");
    const std::string_view type = profile["type"];
    if (type != "sampled" && type != "evented") {
      throw place_.error(fmt::format("'{}' is neither sampled nor evented", type));
    }
    place_.enter("unit");
    const std::string_view unit_name = profile["unit"];
    const std::optional<ScaledUnit> unit = find_scaled_unit(unit_name);
    if (!unit && unit_name != "none")
      throw place_.error(fmt::format("'{}' is not known", unit_name));
    factor_ = unit ? unit->factor : std::pow(10.0, decimals_);
    is_time_ = unit && unit->dimension == Dimension::time;
    is_count_ = !unit;
    std::string_view event = type == "sampled" ? "cpu" : "duration";
    if (!is_time_) event = unit ? "space" : "samples";
    const std::string_view name = text_member(profile, "name");
    const std::string counted = scaled_unit_text({.unit = "count", .decimals = decimals_});
    const std::string_view size_unit = is_time_ ? "nanoseconds" : "bytes";
    const EventId id = stream_.event(is_ours_ && !name.empty() ? name : event,
                                     unit ? size_unit : counted, is_time_ ? 0 : 1);
    context_ = stream_.context(id, {.tid = number, .thread_name = stream_.intern(name)});
    place_.enter("startValue");
    const auto start = member(profile, "startValue");
    now_ = start ? scaled(*start) : 0;
    origin_ = std::min<int64_t>(now_, 0);
    if (type == "sampled") {
      add_samples(profile);
    } else {
      add_events(profile);
    }
  }

  Weight scaled(JsonValue number) const { return place_.nanoseconds(number, factor_); }

  LocationId frame_at(JsonValue index) const {
    const uint64_t at = index;
    if (at >= frames_.size()) throw place_.error(fmt::format("there is no frame {}", at));
    return frames_[at];
  }

  void add(StackId stack, Weight weight, Weight count, bool lasts) {
    stream_.add({.stack = stack,
                 .context = context_,
                 .weight = weight,
                 .time = is_time_ ? static_cast<uint64_t>(now_ - origin_) : 0,
                 .count = is_count_ && decimals_ == 0 ? weight : count,
                 .lasts = lasts && is_time_});
  }

  // They are laid end to end, so an empty stack is a gap.
  void add_samples(JsonValue profile) {
    place_.enter("weights");
    std::vector<Weight> weights;
    for (const JsonValue weight : profile["weights"]) {
      place_.index = weights.size();
      if (weights.emplace_back(scaled(weight)) < 0) throw place_.error("the weight is negative");
    }
    place_.enter("samples", 0);
    std::vector<LocationId> chain;
    for (const JsonValue sample : profile["samples"]) {
      if (place_.index == weights.size()) throw place_.error("there are more samples than weights");
      chain.clear();
      for (const JsonValue frame : sample) chain.push_back(frame_at(frame));
      if (chain.size() > limits::stack_depth) throw place_.error(stack_too_deep());
      std::ranges::reverse(chain);
      const Weight weight = weights[place_.index];
      if (!chain.empty()) add(stream_.profile().stacks.intern(chain), weight, 1, false);
      if (is_time_) now_ += weight;
      if (now_ >= limits::time_ns) throw place_.error(time_out_of_range());
      ++place_.index;
    }
    if (place_.index < weights.size()) throw place_.error("there are fewer samples than weights");
  }

  // The stack that is open after each event.
  std::vector<StackNodeId> nest_events(JsonValue profile) {
    std::vector<StackNodeId> after;
    StackNodeId open = above_roots;
    place_.enter("events", 0);
    for (const JsonValue event : profile["events"]) {
      const std::string_view type = event["type"];
      const LocationId frame = frame_at(event["frame"]);
      if (type == "O") {
        open = tree_.callee(open, frame);
        tree_.announce_sampled(open);
      } else if (type == "C" && open != above_roots && tree_[open].location == frame) {
        open = tree_[open].caller;
      } else {
        throw place_.error("the event neither opens a frame nor closes the innermost one");
      }
      after.push_back(open);
      ++place_.index;
    }
    return after;
  }

  void add_events(JsonValue profile) {
    const std::vector<StackNodeId> open_after = nest_events(profile);
    StackNodeId open = above_roots;
    Weight count = 0;  // a call counts with its first stretch of time
    const auto run_until = [&](int64_t time) {
      if (time < now_) throw place_.error("the event is earlier than the one before");
      if (open != above_roots && (time > now_ || count > 0))
        add(tree_.stack_of(open), time - now_, count, true);
      now_ = time;
    };
    place_.enter("events", 0);
    for (const JsonValue event : profile["events"]) {
      const int64_t time = scaled(event["at"]);
      if (place_.index == 0) origin_ = std::min<int64_t>(now_ = time, 0);
      run_until(time);
      const StackNodeId next = open_after[place_.index++];
      count = next != above_roots && tree_[next].caller == open ? 1 : 0;
      open = next;
    }
    if (const auto end = member(profile, "endValue")) run_until(std::max(scaled(*end), now_));
  }

  JsonPlace place_;
  SampleStream stream_;
  StackTree tree_;
  std::vector<LocationId> frames_;
  bool is_ours_ = false;  // so a profile's name is that of its weight
  int decimals_ = 0;

  // Of the profile at hand.
  ContextId context_{};
  double factor_ = 1;
  bool is_time_ = false;
  bool is_count_ = false;
  int64_t now_ = 0;
  int64_t origin_ = 0;  // if it starts before 0
};

Match detect_speedscope(Input& input) {
  return outline_json(input).kind == JsonKind::speedscope ? Match::certain : Match::no;
}

AnyProfile read_speedscope(Input& input, const ReadContext& context) {
  const JsonDocument document(input);
  return SpeedscopeReader(input.name(), context.read_options).read(document.root());
}

}  // namespace

extern const Format speedscope_format{"speedscope", detect_speedscope, read_speedscope};

}  // namespace proflens
