#include "views/report/call_graph_builder.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

namespace proflens {
namespace {

// Chains are words, and a frame is a letter. A capital is another frame of the same function.
using WeightByWord = std::map<std::string, Weight>;

class Graphs {
 public:
  Graphs() {
    for (int letter = 0; letter < 128; ++letter) numbers_.add(std::tolower(letter));
  }

  CallGraph grow(const WeightByWord& chains, GraphThreshold threshold = {}) {
    std::vector<CallchainSlice> slices;
    for (const auto& [word, weight] : chains) {
      slices.push_back({chain_of(word), {.period = weight, .samples = 1}});
    }
    return grow_graph(std::move(slices), numbers_, threshold);
  }
  // The same as grow(), by way of a tree of the chains in the given order.
  CallGraph grow_from_tree(const std::vector<std::string>& words) {
    return grow_graph({CallchainSlice::of(tree_of(words))}, numbers_, {});
  }
  // The graph of what follows each word's first letter.
  CallGraph merge_second_letters(const std::vector<std::string>& words) {
    std::vector<CallchainSlice> slices;
    for (const TreeNode& node : tree_of(words).children())
      slices.push_back(CallchainSlice::of(node, 1));
    return grow_graph(std::move(slices), numbers_, {});
  }

  std::string word_of(const GraphNode& node) const {
    std::string word;
    for (size_t at = 0; at < node.frames.size(); ++at)
      word += static_cast<char>(numbers_[node.frames[at]]);
    return word;
  }
  // Each node as "frames total (children)".
  std::string text(const CallGraph& graph) const {
    std::vector<std::string> texts(graph.size());
    for (size_t at = graph.size(); at-- > 0;) {
      const GraphNode& node = graph[at];
      texts[at] = fmt::format("{}{}", word_of(node), node.total.period);
      for (const GraphNode& child : node.children())
        texts[at] += '(' + texts[&child - graph.data()] + ')';
    }
    return texts[0];
  }

 private:
  const TreeNode& tree_of(const std::vector<std::string>& words) {
    std::vector<TreeChain> chains;
    for (const std::string& word : words) {
      const Callchain chain = chain_of(word);
      chains.push_back({chain,
                        {.period = 1, .samples = 1},
                        chains.empty() ? 0 : chain.mismatch(chains.back().frames, 0)});
    }
    return trees_[trees_.add(chains)];
  }
  Callchain chain_of(const std::string& word) {
    std::vector<FrameId> frames;
    for (const char letter : word) frames.push_back(id_at<FrameId>(letter));
    return Callchain(memory_.copy<FrameId>(frames));
  }

  ChainTrees trees_;
  IdVector<FrameId, uint32_t> numbers_;
  Arena memory_;
};

TEST(CallGraphBuilder, ANodeRunsUntilChainsPartOrOneEnds) {
  Graphs graphs;
  EXPECT_EQ(graphs.text(graphs.grow({{"abcd", 1}, {"aBef", 4}, {"abe", 2}})),
            "7(ab7(e6(f4))(cd1))");
}

TEST(CallGraphBuilder, BranchesUnderTheThresholdGoAndTheirWeightStays) {
  Graphs graphs;
  const WeightByWord chains{{"ab", 6}, {"ac", 3}, {"ad", 1}, {"a", 90}};
  EXPECT_EQ(graphs.text(graphs.grow(chains, {.least = 3})), "100(a100(b6)(c3))");
  EXPECT_EQ(graphs.text(graphs.grow(chains, {.least = 0, .min_share = 0.5})), "100(a100(b6))");
}

TEST(CallGraphBuilder, SubtreesOfATreeMerge) {
  Graphs graphs;
  EXPECT_EQ(graphs.text(graphs.merge_second_letters({"ax", "axy", "axz", "bxy", "bxy"})),
            "5(x5(y3)(z1))");
}

TEST(CallGraphBuilder, ATreeOfChainsInAnyOrderGivesTheirGraph) {
  EXPECT_TRUE(rc::check([] {
    const auto word = rc::gen::resize(
        20, rc::gen::container<std::string>(rc::gen::elementOf(std::string("aaaaaaaaAb"))));
    const auto words = *rc::gen::container<std::vector<std::string>>(word);
    WeightByWord chains;
    for (const std::string& each : words) ++chains[each];
    Graphs graphs;
    RC_ASSERT(graphs.text(graphs.grow_from_tree(words)) == graphs.text(graphs.grow(chains)));
  }));
}

TEST(CallGraphBuilder, HasEachChainOnceAndTheNaiveTotals) {
  EXPECT_TRUE(rc::check([] {
    // More letters than the builder searches without its table.
    const auto word = rc::gen::resize(
        5, rc::gen::container<std::string>(rc::gen::elementOf(std::string("aaabbcdefg"))));
    const auto chains =
        *rc::gen::container<WeightByWord>(word, rc::gen::element<Weight>(1, 2, 3, 50));
    Graphs graphs;
    const CallGraph graph = graphs.grow(chains);
    std::vector<std::string> paths(graph.size());
    WeightByWord ends;
    for (size_t at = 0; at < graph.size(); ++at) {
      const GraphNode& node = graph[at];
      paths[at] = paths[node.parent] + graphs.word_of(node);
      Weight below = 0;
      for (const auto& [chain, weight] : chains) below += chain.starts_with(paths[at]) ? weight : 0;
      RC_ASSERT(node.total.period == below);
      if (node.own.period != 0) ends[paths[at]] = node.own.period;
      RC_ASSERT(at == 0 || node.own.period != 0 || node.child_count > 1);
      RC_ASSERT(std::ranges::is_sorted(node.children(), std::greater(),
                                       [](const GraphNode& child) { return child.total.period; }));
    }
    RC_ASSERT(ends == chains);
  }));
}

}  // namespace
}  // namespace proflens
