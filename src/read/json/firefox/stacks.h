// The tables behind a sample's `stack`. Versions move columns about, so each is sought wherever a
// version has had it, and the number of the version is not consulted.
#pragma once

#include <vector>

#include "read/json/firefox/libraries.h"
#include "read/json/firefox/tables.h"
#include "read/sample_stream.h"
#include "read/stack_tree.h"

namespace proflens::firefox {

class Stacks {
 public:
  // `tables` is the thread or, where they have moved there, the profile's `shared`.
  Stacks(JsonValue tables, std::optional<JsonValue> shared, const Strings& strings,
         Libraries& libraries, SampleStream& stream, JsonPlace& place);

  // As in StackTree, for a row of the stack table. Only at() refuses a row that is not there.
  void announce_sampled(std::optional<uint64_t> row) {
    if (row && *row < rows_) tree_.announce_sampled(id_at<StackNodeId>(*row));
  }
  StackId at(std::optional<uint64_t> row);

 private:
  struct FrameRow {
    LocationId location{};
    LocationId when_calling = no_id<LocationId>;
    bool is_inlined = false;
  };

  void add_processed_frames(JsonValue tables, std::optional<JsonValue> shared);
  void add_gecko_frames(JsonValue table);
  FrameRow gecko_frame(std::string_view text, uint32_t line);
  void add_stacks(JsonValue table);
  StackTree::Node node_of(const FrameRow& frame, StackNodeId caller);

  const Strings& strings_;
  Libraries& libraries_;
  SampleStream& stream_;
  JsonPlace& place_;
  StackTree tree_;
  std::vector<FrameRow> frames_;
  size_t rows_ = 0;
};

}  // namespace proflens::firefox
