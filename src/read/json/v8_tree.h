#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/protobuf.h"
#include "model/profile_builder.h"

namespace proflens {

enum class V8NodeId : uint32_t {};

// The part of a .cpuprofile that is being read, for errors.
struct V8Place {
  static constexpr size_t whole = SIZE_MAX;

  std::string file;
  std::string_view field;
  size_t index = whole;

  void enter(std::string_view name, size_t at = whole) {
    field = name;
    index = at;
  }
  Error error(std::string_view cause) const;
};

// The call tree of a .cpuprofile. A value of the wrong type throws simdjson's own error.
class V8Tree {
 public:
  struct Node {
    LocationId location = no_id<LocationId>;  // none for "(root)"
    V8NodeId parent = no_id<V8NodeId>;
    StackId stack = no_id<StackId>;
    Weight hits = 0;
    uint32_t depth = 0;  // 0 until it is known
    bool is_sampled = false;
  };

  V8Tree(Profile& profile, ProfileBuilder& builder, V8Place& place)
      : profile_(profile), builder_(builder), place_(place) {}

  // A file has a list of "nodes" with ids or, if it is old, nests them under "head".
  void add_listed(simdjson::dom::array list);
  void add_nested(simdjson::dom::element head);

  const IdVector<V8NodeId, Node>& nodes() const { return nodes_; }
  V8NodeId with_id(int64_t id);
  // A small file can describe a deep tree whose stacks would fill the memory. So every node whose
  // stack is needed is announced before the first stack is built.
  void announce_sampled(V8NodeId node);
  // Fastest if callers are asked for first.
  StackId stack_of(V8NodeId node);

 private:
  struct Fields;

  V8NodeId add_node(const Fields& fields);
  uint32_t depth_of(V8NodeId node);
  void set_parent(V8NodeId child, V8NodeId parent);

  Profile& profile_;
  ProfileBuilder& builder_;
  V8Place& place_;
  IdVector<V8NodeId, Node> nodes_;
  pprof::IdIndex<V8NodeId> by_id_;
  std::vector<LocationId> chain_;
  uint64_t stack_bytes_ = 0;
};

}  // namespace proflens
