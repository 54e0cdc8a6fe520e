#pragma once

#include <utility>
#include <vector>

#include "base/id_index.h"
#include "model/profile_builder.h"
#include "read/json/json_document.h"

namespace proflens {

enum class V8NodeId : uint32_t {};

// The call tree of a profile of V8. A value of the wrong type throws simdjson's own error.
class V8Tree {
 public:
  struct Node {
    LocationId location = no_id<LocationId>;  // none for "(root)"
    V8NodeId parent = no_id<V8NodeId>;
    StackId stack = no_id<StackId>;
    Weight hits = 0;     // or bytes, in a heap profile
    uint32_t depth = 0;  // 0 until it is known
    bool is_sampled = false;
  };

  V8Tree(Profile& profile, ProfileBuilder& builder, JsonPlace& place)
      : profile_(profile), builder_(builder), place_(place) {}

  // A file has a list of "nodes" with ids or, if it is old, nests them under "head".
  void add_listed(simdjson::dom::array list);
  void add_nested(JsonValue head);
  // After the last nodes, which the earlier ones may name. A trace that ends early may name
  // children that never came.
  void link(bool allows_missing_children = false);

  const IdVector<V8NodeId, Node>& nodes() const { return nodes_; }
  V8NodeId find(int64_t id) { return by_id_[id]; }  // or no_id
  V8NodeId with_id(int64_t id);
  // A small file can describe a deep tree whose stacks would fill the memory. So every node whose
  // stack is needed is announced before the first stack is built.
  void announce_sampled(V8NodeId node);
  // Fastest if callers are asked for first.
  StackId stack_of(V8NodeId node);

 private:
  struct Fields;
  struct Link {
    int64_t other;
    V8NodeId node;
    bool to_parent;
  };

  V8NodeId add_node(const Fields& fields);
  uint32_t depth_of(V8NodeId node);
  void set_parent(V8NodeId child, V8NodeId parent);

  Profile& profile_;
  ProfileBuilder& builder_;
  JsonPlace& place_;
  IdVector<V8NodeId, Node> nodes_;
  std::vector<std::pair<int64_t, V8NodeId>> ids_;  // these two until link()
  std::vector<Link> links_;
  IdIndex<V8NodeId> by_id_;
  std::vector<LocationId> chain_;
  uint64_t stack_bytes_ = 0;
};

// A sample lasts until the next, as in Chrome's own view.
struct V8Samples {
  struct Sample {
    int64_t time = 0;
    V8NodeId node{};
  };

  std::vector<Sample> samples;
  int64_t end = 0;

  // Times can be slightly out of order.
  void sort();
  Weight duration_of(size_t index) const {
    const int64_t next = index + 1 < samples.size() ? samples[index + 1].time : end;
    return std::max<int64_t>(next - samples[index].time, 0);
  }
};

}  // namespace proflens
