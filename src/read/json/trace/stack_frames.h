#pragma once

#include <string>

#include "read/json/json_document.h"
#include "read/sample_stream.h"
#include "read/stack_tree.h"

namespace proflens {

// A trace's "stackFrames": by its id, each frame's name and the id of its "parent".
class StackFrames {
 public:
  StackFrames(simdjson::dom::object frames, SampleStream& stream, const JsonPlace& place);

  // As in StackTree, for the frame with that id, which may be a number or a string.
  void announce_sampled(JsonValue id) { tree_.announce_sampled(node_of(id)); }
  StackId stack_of(JsonValue id) { return tree_.stack_of(node_of(id)); }

 private:
  struct Entry {
    JsonValue json;
    StackNodeId node = no_id<StackNodeId>;  // once a sample has needed it
  };

  Entry& entry_of(JsonValue id);
  StackNodeId node_of(JsonValue id);

  SampleStream& stream_;
  const JsonPlace& place_;
  StackTree tree_;
  HashMap<std::string_view, Entry> entries_;
};

}  // namespace proflens
