#include "read/json/v8/v8_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "read/input_limits.h"

namespace proflens {

// One pass over an object's fields takes far less time than a search for each.
struct V8Tree::Fields {
  explicit Fields(simdjson::dom::object node) {
    for (const auto [key, value] : node) {
      if (key == "id") {
        id = value.get_int64().value();
      } else if (key == "callFrame") {
        has_call_frame = true;
        for (const auto field : simdjson::dom::object(value))
          read_call_field(field.key, field.value);
      } else if (key == "hitCount" || key == "selfSize") {
        hits = value.get_int64().value();
      } else if (key == "children") {
        children = value.get_array().value();
      } else if (key == "parent") {
        parent = value.get_int64().value();
      } else {
        read_call_field(key, value);  // a nested node has these itself
      }
    }
  }

  void read_call_field(std::string_view key, JsonValue value) {
    if (key == "functionName") name = value.get_string().value();
    if (key == "url") url = value.get_string().value();
    if (key == "lineNumber") line = value.get_int64().value();
  }

  std::optional<int64_t> id;
  std::optional<int64_t> parent;
  std::optional<simdjson::dom::array> children;
  Weight hits = 0;
  bool has_call_frame = false;
  std::string_view name;
  std::string_view url;
  int64_t line = -1;  // V8 counts from 0
};

V8NodeId V8Tree::add_node(const Fields& fields) {
  if (fields.name.size() > limits::name_bytes) throw place_.error(name_too_long());
  if (fields.hits < 0) throw place_.error("hitCount or selfSize is negative");
  const auto line = static_cast<uint32_t>(std::clamp<int64_t>(fields.line, -1, INT32_MAX) + 1);
  Node added{.hits = fields.hits};
  if (fields.name.empty() && !fields.url.empty()) {
    const std::string label = fmt::format("(anonymous {}:{})", base_name(fields.url), line);
    added.location = builder_.named_location(label, fields.url, line);
  } else if (fields.name != "(root)") {
    added.location = builder_.named_location(fields.name.empty() ? "(anonymous)" : fields.name,
                                             fields.url, line);
  }
  const V8NodeId node = nodes_.add(added);
  if (fields.id) ids_.emplace_back(*fields.id, node);
  return node;
}

void V8Tree::add_listed(simdjson::dom::array list) {
  if (nodes_.empty()) {
    nodes_.reserve(list.size());
    ids_.reserve(list.size());
    links_.reserve(list.size());
  }
  for (const JsonValue item : list) {
    place_.index = nodes_.size();
    const Fields fields(item.get_object().value());
    if (!fields.has_call_frame || !fields.id) throw place_.error("a required field is missing");
    const V8NodeId node = add_node(fields);
    if (fields.parent) links_.push_back({*fields.parent, node, true});
    if (!fields.children) continue;
    for (const JsonValue child : *fields.children)
      links_.push_back({child.get_int64().value(), node, false});
  }
}

void V8Tree::link(bool allows_missing_children) {
  for (const auto& [id, node] : std::exchange(ids_, {})) {
    place_.index = index_of(node);
    if (std::exchange(by_id_[id], node) != no_id<V8NodeId>) {
      throw place_.error("another node has the same id");
    }
  }
  for (const auto& [other, node, to_parent] : std::exchange(links_, {})) {
    place_.index = index_of(node);
    if (allows_missing_children && !to_parent && by_id_[other] == no_id<V8NodeId>) continue;
    set_parent(to_parent ? node : with_id(other), to_parent ? with_id(other) : node);
  }
}

void V8Tree::add_nested(JsonValue head) {
  std::vector<std::pair<JsonValue, V8NodeId>> waiting{{head, no_id<V8NodeId>}};
  while (!waiting.empty()) {
    const auto [item, parent] = waiting.back();
    waiting.pop_back();
    place_.index = nodes_.size();
    const Fields fields(item.get_object().value());
    const V8NodeId node = add_node(fields);
    nodes_[node].parent = parent;
    if (!fields.children) continue;
    for (const JsonValue child : *fields.children) waiting.emplace_back(child, node);
  }
}

V8NodeId V8Tree::with_id(int64_t id) {
  const V8NodeId node = by_id_[id];
  if (node == no_id<V8NodeId>) throw place_.error(fmt::format("there is no node {}", id));
  return node;
}

void V8Tree::set_parent(V8NodeId child, V8NodeId parent) {
  const V8NodeId before = std::exchange(nodes_[child].parent, parent);
  if (before != no_id<V8NodeId> && before != parent) throw place_.error("a node has two parents");
}

uint32_t V8Tree::depth_of(V8NodeId node) {
  uint32_t depth = 0;
  V8NodeId known = node;
  for (; known != no_id<V8NodeId> && nodes_[known].depth == 0; known = nodes_[known].parent) {
    if (++depth > nodes_.size()) throw place_.error("a node is its own ancestor");
  }
  if (known != no_id<V8NodeId>) depth += nodes_[known].depth;
  for (V8NodeId at = node; at != known; at = nodes_[at].parent) nodes_[at].depth = depth--;
  return nodes_[node].depth;
}

void V8Tree::announce_sampled(V8NodeId node) {
  if (std::exchange(nodes_[node].is_sampled, true)) return;
  stack_bytes_ += depth_of(node) * sizeof(LocationId);
  if (stack_bytes_ > limits::whole_input_bytes) throw place_.error(stacks_too_large());
}

void V8Samples::sort() {
  if (!std::ranges::is_sorted(samples, {}, &Sample::time)) {
    std::ranges::stable_sort(samples, {}, &Sample::time);
  }
}

StackId V8Tree::stack_of(V8NodeId node) {
  if (nodes_[node].stack != no_id<StackId>) return nodes_[node].stack;
  chain_.clear();
  for (V8NodeId at = node; at != no_id<V8NodeId>; at = nodes_[at].parent) {
    if (nodes_[at].location == no_id<LocationId>) continue;
    if (nodes_[at].stack != no_id<StackId>) {
      const Stack callers = profile_.stacks[nodes_[at].stack];
      chain_.insert(chain_.end(), callers.begin(), callers.end());
      break;
    }
    chain_.push_back(nodes_[at].location);
  }
  if (chain_.size() > limits::stack_depth) throw place_.error(stack_too_deep());
  if (chain_.empty()) chain_.push_back(builder_.named_location("(root)"));
  return nodes_[node].stack = profile_.stacks.intern(chain_);
}

}  // namespace proflens
