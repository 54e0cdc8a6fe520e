// V8's .cpuprofile, from Chrome and Node.js: a call tree, and for each sample its node and time.
// The tree is a list of "nodes" with ids, or in old files nested under "head".
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/hash.h"
#include "base/text.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/timed_rows.h"

namespace proflens {
namespace {

using V8Value = simdjson::dom::element;

class V8Reader {
 public:
  V8Reader(std::string file, const Needs& needs) : file_(std::move(file)), needs_(needs) {
    builder_.add_measure({"samples", "count"});
    profile_.measure = builder_.add_measure({"cpu", "nanoseconds"});
    profile_.origin.has_stacks = true;
  }

  Profile read(V8Value root) && {
    try {
      const bool is_nested = root["head"].error() == simdjson::SUCCESS;
      if (is_nested) {
        add_nested_nodes(root["head"]);
      } else {
        add_listed_nodes(root);
      }
      place_ = {"startTime and endTime"};
      const double tick = is_nested ? 1e9 : 1e3;
      const int64_t start = nanoseconds(root["startTime"], tick);
      const int64_t end = nanoseconds(root["endTime"], tick);
      if (root["timeDeltas"].error() == simdjson::SUCCESS ||
          root["timestamps"].error() == simdjson::SUCCESS) {
        add_samples(root, start, end);
      } else {
        add_hit_counts(std::max<int64_t>(end - start, 0));
      }
    } catch (const simdjson::simdjson_error& problem) {
      throw error(problem.error() == simdjson::NO_SUCH_FIELD
                      ? "a required field is missing"
                      : "a value has the wrong type or size");
    }
    return std::move(profile_);
  }

 private:
  static constexpr size_t none = SIZE_MAX;
  struct TreeNode {
    LocationId location = no_id<LocationId>;  // none for "(root)"
    size_t parent = none;
    Weight hits = 0;
    StackId stack = no_id<StackId>;
  };
  struct Place {
    std::string_view field;
    size_t index = none;
  };

  Error error(std::string_view cause) const {
    const std::string index = place_.index == none ? "" : fmt::format("[{}]", place_.index);
    return Error::in_file(file_, fmt::format("{}{}: {}", place_.field, index, cause));
  }

  template <class T>
  static T optional_field(V8Value object, std::string_view key, T fallback) {
    const auto field = object[key];
    return field.error() == simdjson::NO_SUCH_FIELD ? fallback : field.get<T>().value();
  }

  int64_t nanoseconds(V8Value number, double tick) const {
    if (std::abs(number.get_double().value() * tick) >= 0x1p62)
      throw error("the time is out of range");
    if (number.is_int64()) return number.get_int64().value() * static_cast<int64_t>(tick);
    return std::llround(number.get_double().value() * tick);
  }

  size_t add_node(V8Value node, V8Value call) {
    const auto name = optional_field<std::string_view>(call, "functionName", "");
    const auto url = optional_field<std::string_view>(call, "url", "");
    if (name.size() > limits::name_bytes) throw error(name_too_long());
    // V8 counts lines from 0.
    const auto line = static_cast<uint32_t>(
        std::clamp<int64_t>(optional_field<int64_t>(call, "lineNumber", -1), -1, INT32_MAX) + 1);
    TreeNode added{.hits = optional_field<int64_t>(node, "hitCount", 0)};
    if (added.hits < 0) throw error("hitCount is negative");
    if (name.empty() && !url.empty()) {
      const std::string label = fmt::format("(anonymous {}:{})", base_name(url), line);
      added.location = builder_.named_location(label, url, line);
    } else if (name != "(root)") {
      added.location = builder_.named_location(name.empty() ? "(anonymous)" : name, url, line);
    }
    if (!indexes_.emplace(node["id"].get_int64().value(), nodes_.size()).second) {
      throw error("another node has the same id");
    }
    nodes_.push_back(added);
    return nodes_.size() - 1;
  }

  size_t node_with_id(V8Value id) const {
    const auto found = indexes_.find(id.get_int64().value());
    if (found != indexes_.end()) return found->second;
    throw error(fmt::format("there is no node {}", id.get_int64().value()));
  }

  static std::vector<V8Value> children_of(V8Value node) {
    std::vector<V8Value> children;
    if (node["children"].error() == simdjson::NO_SUCH_FIELD) return children;
    for (const V8Value child : node["children"]) children.push_back(child);
    return children;
  }

  void add_nested_nodes(V8Value head) {
    std::vector<std::pair<V8Value, size_t>> waiting{{head, none}};
    while (!waiting.empty()) {
      const auto [node, parent] = waiting.back();
      waiting.pop_back();
      place_ = {"head, node", nodes_.size()};
      const size_t index = add_node(node, node);
      nodes_[index].parent = parent;
      for (const V8Value child : children_of(node)) waiting.emplace_back(child, index);
    }
  }

  void add_listed_nodes(V8Value root) {
    place_ = {"nodes"};
    const simdjson::dom::array list = root["nodes"];
    for (const V8Value node : list) {
      place_.index = nodes_.size();
      add_node(node, node["callFrame"]);
    }
    place_.index = 0;
    for (const V8Value node : list) {
      if (node["parent"].error() == simdjson::SUCCESS) {
        set_parent(place_.index, node_with_id(node["parent"]));
      }
      for (const V8Value child : children_of(node)) set_parent(node_with_id(child), place_.index);
      ++place_.index;
    }
  }

  void set_parent(size_t child, size_t parent) {
    const size_t before = std::exchange(nodes_[child].parent, parent);
    if (before != none && before != parent) throw error("a node has two parents");
  }

  StackId stack_of(size_t node) {
    if (nodes_[node].stack != no_id<StackId>) return nodes_[node].stack;
    chain_.clear();
    size_t steps = 0;
    for (size_t at = node; at != none; at = nodes_[at].parent) {
      if (++steps > nodes_.size()) throw error("a node is its own ancestor");
      if (nodes_[at].location == no_id<LocationId>) continue;
      if (nodes_[at].stack != no_id<StackId>) {
        const Stack callers = profile_.stacks[nodes_[at].stack];
        chain_.insert(chain_.end(), callers.begin(), callers.end());
        break;
      }
      chain_.push_back(nodes_[at].location);
    }
    if (chain_.size() > limits::stack_depth) throw error(stack_too_deep());
    // A small file can describe a deep tree whose stacks would fill the memory.
    stack_bytes_ += std::max(steps, chain_.size()) * sizeof(LocationId);
    if (stack_bytes_ > limits::whole_input_bytes) {
      throw error(fmt::format("the stacks are larger than the limit of {} GiB",
                              limits::whole_input_bytes >> 30));
    }
    if (chain_.empty()) chain_.push_back(builder_.named_location("(root)"));
    return nodes_[node].stack = profile_.stacks.intern(chain_);
  }

  // A sample lasts until the next, as in Chrome's own view. Times can be slightly out of order.
  void add_samples(V8Value root, int64_t start, int64_t end) {
    std::vector<std::pair<int64_t, StackId>> samples;
    place_ = {"samples"};
    for (const V8Value id : root["samples"]) {
      place_.index = samples.size();
      samples.emplace_back(0, stack_of(node_with_id(id)));
    }
    const bool has_deltas = root["timeDeltas"].error() == simdjson::SUCCESS;
    place_ = {has_deltas ? "timeDeltas" : "timestamps", 0};
    int64_t time = start;
    for (const V8Value number : root[place_.field]) {
      if (place_.index >= samples.size() + (has_deltas ? 0 : 1)) {
        throw error("there are more times than samples");
      }
      time = (has_deltas ? time : 0) + nanoseconds(number, 1e3);
      if (time < 0 || time >= int64_t{1} << 62) throw error("the time is out of range");
      // An old file's extra time is the end of its last sample.
      (place_.index < samples.size() ? samples[place_.index].first : end) = time;
      ++place_.index;
    }
    if (place_.index < samples.size()) throw error("there are fewer times than samples");
    std::ranges::stable_sort(samples, {}, &std::pair<int64_t, StackId>::first);

    TimedRows rows(profile_, builder_, needs_);
    for (size_t index = 0; index < samples.size(); ++index) {
      const auto [begins, stack] = samples[index];
      const int64_t ends = index + 1 < samples.size() ? samples[index + 1].first : end;
      rows.add(stack, {}, std::max<int64_t>(ends - begins, 0), begins);
    }
    rows.finish();
    profile_.origin.has_times = true;
  }

  void add_hit_counts(int64_t duration) {
    Weight hits = 0;
    for (const TreeNode& node : nodes_) add_weight(hits, node.hits);
    const ContextId context = builder_.context({});
    for (size_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].hits == 0) continue;
      place_ = {"nodes", index};
      const std::array<Weight, 2> weights{nodes_[index].hits,
                                          nodes_[index].hits * (duration / hits)};
      builder_.add_row(stack_of(index), context, weights);
    }
    profile_.origin.duration_ns = duration;
  }

  std::string file_;
  const Needs& needs_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  Place place_;
  std::vector<TreeNode> nodes_;
  HashMap<int64_t, size_t> indexes_;
  std::vector<LocationId> chain_;
  uint64_t stack_bytes_ = 0;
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

ProfileOrSummary read_cpuprofile(Input& input, const ReadContext& context) {
  std::string bytes = input.read_all();
  const size_t size = bytes.size();
  bytes.resize(size + simdjson::SIMDJSON_PADDING);
  const std::string_view text = without_byte_order_mark({bytes.data(), size});
  simdjson::dom::parser parser;
  V8Value root;
  // Each frame of the nested layout is an object in an array.
  simdjson::error_code code =
      parser.allocate(text.size(), std::min(text.size() + 1, 2 * limits::stack_depth));
  if (code == simdjson::SUCCESS) code = parser.parse(text.data(), text.size(), false).get(root);
  if (code != simdjson::SUCCESS) throw json_syntax_error(input, text, code);
  return V8Reader(input.name(), context.needs).read(root);
}

}  // namespace

extern const Format cpuprofile_format{"cpuprofile", detect_cpuprofile, read_cpuprofile};

}  // namespace proflens
