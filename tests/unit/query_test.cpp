// The query layer against a naive version, on random profiles with recursion and inlined frames.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <set>

#include "model/profile_builder.h"
#include "query/call_costs.h"
#include "query/call_tree/path_weights.h"
#include "query/named_stacks.h"
#include "query/summarize.h"
#include "views/report/tables.h"

namespace proflens {
namespace {

using Names = std::vector<std::string>;  // from the root
using WeightByName = std::map<std::string, Weight>;
using WeightByPath = std::map<Names, Weight>;

// A profile, and its stacks as the naive version sees them.
struct Example {
  Profile profile;
  WeightByPath stacks;
  WeightByName sampled;  // by the function that holds the sampled address
};

int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

// Few names, so that most stacks are recursive and many begin alike.
Example random_example(int least_weight) {
  Example example;
  Profile& profile = example.profile;
  profile.metadata.has_stacks = true;
  profile.events.add({.name = "event"});
  ProfileBuilder builder(profile);
  builder.add_sample_type({"samples", "count"});
  const int max_frames = between(1, 3);
  const int location_count = between(1, 8);
  std::vector<std::pair<LocationId, Names>> locations(location_count);
  uint64_t address = 0;
  for (auto& [location, names] : locations) {
    std::vector<Frame> frames(between(1, max_frames));
    for (Frame& frame : frames) {
      names.insert(names.begin(), std::string(1, static_cast<char>('a' + between(0, 4))));
      frame.function = builder.function({.name = profile.strings.intern(names.front())});
    }
    location = builder.location({.address = ++address}, frames);
  }
  for (int rows = between(1, 30); rows > 0; --rows) {
    std::vector<LocationId> stack;
    Names path;
    std::string sampled;
    for (int depth = between(1, 6); depth > 0; --depth) {
      const auto& [location, names] = locations[between(1, location_count) - 1];
      stack.insert(stack.begin(), location);
      path.insert(path.end(), names.begin(), names.end());
      sampled = names.front();
    }
    const Weight weight = between(least_weight, 4);
    builder.add_row(profile.stacks.intern(stack), builder.context({.tid = between(1, 2)}),
                    {&weight, 1});
    example.stacks[path] += weight;
    example.sampled[sampled] += weight;
  }
  return example;
}

template <class Key>
std::map<Key, Weight> without_zeros(std::map<Key, Weight> weights) {
  std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
  return weights;
}

WeightByName naive_self(const Example& example) {
  WeightByName weights;
  for (const auto& [path, weight] : example.stacks) weights[path.back()] += weight;
  return without_zeros(weights);
}

WeightByName naive_inclusive(const Example& example) {
  WeightByName weights;
  for (const auto& [path, weight] : example.stacks) {
    for (const std::string& name : std::set(path.begin(), path.end())) weights[name] += weight;
  }
  return without_zeros(weights);
}

WeightByPath naive_calls(const Example& example) {
  WeightByPath weights;
  for (const auto& [path, weight] : example.stacks) {
    std::set<Names> calls;
    for (size_t at = 1; at < path.size(); ++at) {
      if (path[at - 1] != path[at]) calls.insert({path[at - 1], path[at]});
    }
    for (const Names& call : calls) weights[call] += weight;
  }
  return without_zeros(weights);
}

TEST(Query, FlatProfilesHaveTheNaiveSums) {
  EXPECT_TRUE(rc::check([] {
    const Example example = random_example(-2);
    const FlatProfile flat = summarize(example.profile, Granularity::function, true);
    const auto name = [&](EntryId id) { return std::string(flat.strings[flat.entries[id].name]); };
    WeightByName self;
    WeightByName inclusive;
    WeightByPath calls;
    for (const EntryId id : flat.entries.ids()) {
      self[name(id)] = flat.entries[id].self;
      inclusive[name(id)] = flat.entries[id].inclusive;
    }
    for (const FlatCall& call : flat.calls)
      calls[{name(call.caller), name(call.callee)}] = call.weight;
    RC_ASSERT(without_zeros(self) == naive_self(example));
    RC_ASSERT(without_zeros(inclusive) == naive_inclusive(example));
    RC_ASSERT(without_zeros(calls) == naive_calls(example));
  }));
}

TEST(Query, TheCallsToAFunctionAddUpToItsInclusiveWeight) {
  EXPECT_TRUE(rc::check([] {
    const Example example = random_example(1);
    const FlatProfile flat = summarize_call_costs(example.profile);
    WeightByName called;
    for (const FlatCall& call : flat.calls) {
      called[std::string(flat.strings[flat.entries[call.callee].name])] += call.weight;
    }
    WeightByName as_root;
    for (const auto& [path, weight] : example.stacks) as_root[path.front()] += weight;
    for (const auto& [name, weight] : naive_inclusive(example)) {
      RC_ASSERT((called.contains(name) ? called[name] : as_root[name]) == weight);
    }
  }));
}

TEST(Query, ReportsHaveTheNaiveSums) {
  EXPECT_TRUE(rc::check([] {
    const Example example = random_example(-2);
    ReportOptions options{.order = {ReportField::children, ReportField::tid, ReportField::symbol}};
    options.graph.callers_first = between(0, 1) == 1;
    options.has_callers.add(true);
    Diagnostics diagnostics;
    BinaryStore binaries({}, diagnostics);
    const ReportInput input(example.profile, options, binaries);
    const ReportTable table = report_tables(input).at(0);
    WeightByName self;
    WeightByName inclusive;
    for (const ReportLine& line : table.lines) {
      const FrameId frame = table.entries[line.entry].occurrence.frame;
      const std::string name(example.profile.name_of(input.chains.frames()[frame].function));
      self[name] += table.entries.amounts(line.entry)[0].self;
      inclusive[name] += table.entries.amounts(line.entry)[0].children;
    }
    RC_ASSERT(without_zeros(self) == without_zeros(example.sampled));
    RC_ASSERT(without_zeros(inclusive) == naive_inclusive(example));
  }));
}

TEST(Query, TheCallTreeHasEachPathOnceWithItsNaiveWeight) {
  EXPECT_TRUE(rc::check([] {
    const Example example = random_example(1);
    WeightByPath expected;
    for (const auto& [path, weight] : example.stacks) {
      for (Names start = path; !start.empty(); start.pop_back()) expected[start] += weight;
    }
    const PathProfile paths = path_profile(example.profile, 1);
    const PathWeights weights(paths, 0);
    IdVector<CallNodeId, Names> names(paths.tree.size());
    WeightByPath self;
    WeightByPath inclusive;
    for (const CallNodeId node : names.ids()) {
      if (node == root_node) continue;
      names[node] = names[paths.tree.parent[node]];
      names[node].push_back(paths.function_keys[paths.tree.function_key[node]].name);
      self[names[node]] = weights.self(node);
      inclusive[names[node]] = weights.inclusive(node);
    }
    RC_ASSERT(paths.tree.size() == expected.size() + 1);
    RC_ASSERT(inclusive == expected);
    RC_ASSERT(without_zeros(self) == example.stacks);

    WeightByName self_by_name;
    WeightByName inclusive_by_name;
    const auto sums = weights.by_function();
    for (const FunctionKeyId id : sums.ids()) {
      if (id == root_function) continue;
      self_by_name[paths.function_keys[id].name] = sums[id].self;
      inclusive_by_name[paths.function_keys[id].name] = sums[id].inclusive;
    }
    RC_ASSERT(without_zeros(self_by_name) == naive_self(example));
    RC_ASSERT(without_zeros(inclusive_by_name) == naive_inclusive(example));
  }));
}

TEST(Query, NamedStacksAscendAndSayWhatTheyShare) {
  EXPECT_TRUE(rc::check([] {
    const Example example = random_example(-2);
    const auto namer = [](std::string_view name, std::string_view) { return std::string(name); };
    const NamedStacks stacks = name_stacks(example.profile, namer, 1);
    const WeightByPath expected = without_zeros(example.stacks);
    RC_ASSERT(stacks.paths.size() == expected.size());
    auto path = stacks.paths.begin();
    Names before;
    for (const auto& [names, weight] : expected) {
      Names found;
      for (size_t depth = 0; depth < path->frames.size(); ++depth) {
        found.push_back(stacks.names[stacks.name_at(*path, depth)]);
      }
      RC_ASSERT(found == names);
      RC_ASSERT(path->weight == weight);
      RC_ASSERT(int64_t{path->shared} == std::ranges::mismatch(found, before).in1 - found.begin());
      before = found;
      ++path;
    }
  }));
}

}  // namespace
}  // namespace proflens
