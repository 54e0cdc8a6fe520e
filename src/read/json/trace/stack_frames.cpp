#include "read/json/trace/stack_frames.h"

#include <fmt/core.h>

#include <vector>

#include "read/input_limits.h"

namespace proflens {

StackFrames::StackFrames(simdjson::dom::object frames, SampleStream& stream, const JsonPlace& place)
    : stream_(stream), place_(place), tree_(stream.profile(), place.file) {
  for (const auto [id, frame] : frames) entries_[id] = {frame};
}

StackFrames::Entry& StackFrames::entry_of(JsonValue id) {
  const std::string text = id.is_string() ? std::string(id) : simdjson::minify(id);
  const auto found = entries_.find(std::string_view(text));
  if (found == entries_.end()) throw place_.error(fmt::format("stackFrames has no {}", text));
  return found->second;
}

StackNodeId StackFrames::node_of(JsonValue id) {
  std::vector<Entry*> unplaced;  // from the leaf up
  StackNodeId node = above_roots;
  for (std::optional<JsonValue> at = id; at; at = member(unplaced.back()->json, "parent")) {
    Entry& entry = entry_of(*at);
    node = entry.node;
    if (node != no_id<StackNodeId>) break;
    if (unplaced.size() == entries_.size()) throw place_.error("a frame is its own ancestor");
    unplaced.push_back(&entry);
  }
  for (; !unplaced.empty(); unplaced.pop_back()) {
    const std::string_view name = text_member(unplaced.back()->json, "name");
    if (name.size() > limits::name_bytes) throw place_.error(name_too_long());
    const LocationId location = stream_.builder().named_location(name.empty() ? "[unknown]" : name);
    node = unplaced.back()->node = tree_.add({.caller = node, .location = location});
  }
  return node;
}

}  // namespace proflens
