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

  // Of the frame with that id, which may be a number or a string.
  StackId stack_of(JsonValue id);

 private:
  struct Entry {
    JsonValue json;
    StackNodeId node = no_id<StackNodeId>;  // once a sample has needed it
  };

  Entry& entry_of(JsonValue id);

  SampleStream& stream_;
  const JsonPlace& place_;
  StackTree tree_;
  HashMap<std::string_view, Entry> entries_;
};

}  // namespace proflens
