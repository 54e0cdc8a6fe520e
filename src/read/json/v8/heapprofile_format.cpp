// V8's .heapprofile: a call tree with the bytes that each node allocated, as estimated by sampling.
#include "read/format.h"
#include "read/json/json_outline.h"
#include "read/json/v8/v8_tree.h"

namespace proflens {
namespace {

void add_heap_rows(JsonValue root, Profile& profile, JsonPlace& place) {
  ProfileBuilder builder(profile);
  V8Tree tree(profile, builder, place);
  place.enter("head, node");
  tree.add_nested(root["head"]);
  tree.link();

  const std::optional<JsonValue> samples = member(root, "samples");  // since 2018
  IdVector<V8NodeId, Weight> counts(tree.nodes().size());
  if (samples) {
    builder.add_sample_type({"samples", "count"});
    place.enter("samples", 0);
    for (const JsonValue sample : *samples) {
      // V8 goes on sampling while it writes the tree, so the last samples may have no node.
      const V8NodeId node = tree.find(sample["nodeId"].get_int64());
      if (node != no_id<V8NodeId>) ++counts[node];
      ++place.index;
    }
  }
  profile.sample_type = builder.add_sample_type({"space", "bytes"});

  std::vector<V8NodeId> sampled;
  for (const V8NodeId node : tree.nodes().ids()) {
    if (tree.nodes()[node].hits == 0 && counts[node] == 0) continue;
    place.enter("head, node", index_of(node));
    tree.announce_sampled(sampled.emplace_back(node));
  }
  const ContextId context = builder.context({});
  for (const V8NodeId node : sampled) {
    const std::array weights{counts[node], tree.nodes()[node].hits};
    builder.add_row(tree.stack_of(node), context, std::span(weights).subspan(samples ? 0 : 1));
  }
}

Match detect_heapprofile(Input& input) {
  return outline_json(input).kind == JsonKind::heapprofile ? Match::certain : Match::no;
}

AnyProfile read_heapprofile(Input& input, const ReadContext& /*context*/) {
  const JsonDocument document(input);
  JsonPlace place{input.name()};
  Profile profile;
  profile.metadata.has_stacks = true;
  try {
    add_heap_rows(member(document.root(), "profile").value_or(document.root()), profile, place);
  } catch (const simdjson::simdjson_error& problem) {
    throw place.error(problem);
  }
  return profile;
}

}  // namespace

extern const Format heapprofile_format{"heapprofile", detect_heapprofile, read_heapprofile};

}  // namespace proflens
