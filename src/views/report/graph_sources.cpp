// An entry gets, of each chain through it, the part from its first frame on: a subtree of the tree
// of all chains. But a sample's own entry gets the whole chain. So each entry has two more trees,
// of its own chains, and of their parts with negative weights, which take back what the subtrees
// brought in.
#include "views/report/graph_sources.h"

#include <numeric>

#include "base/index_order.h"
#include "query/chain_order.h"

namespace proflens {
namespace {

constexpr uint32_t no_entry = UINT32_MAX;

class SourceCollector {
 public:
  SourceCollector(const ReportInput& input, std::span<const FrameKeyId> entries)
      : input_(input), entry_count_(entries.size()), wanted_(input.frame_keys.count, no_entry) {
    for (uint32_t entry = 0; entry < entries.size(); ++entry) wanted_[entries[entry]] = entry;
  }

  GraphSources collect(std::span<const KeyedRow> rows, const std::vector<uint32_t>& tree_labels) {
    ChainList ordered{.labels = tree_labels};
    add_wanted_rows(rows, ordered.all);
    const std::vector<uint32_t> shared = order_chains(ordered, 1);
    trees_.reserve(2 * rows_.size());
    if (input_.options.children) {
      std::vector<TreeChain> chains;
      chains.reserve(shared.size());
      for (size_t at = 0; at < shared.size(); ++at) {
        chains.push_back(
            {ordered.all[at].frames, rows_[ordered.all[at].number].amount, shared[at]});
      }
      find_subtrees(trees_[trees_.add(chains)]);
    }
    add_own_trees(ordered.all);
    return sorted_by_entry();
  }

 private:
  struct WantedRow {
    Callchain frames;
    GraphAmount amount;
    uint32_t own_entry;  // that of its sampled function, if it has a graph
    uint32_t own_frame;  // where a subtree of that entry begins, or else the chain's end
  };
  struct Found {
    uint32_t entry;
    TreePosition position;
  };

  // Adds a chain for each, with its number. Frames before the first wanted one are in no subtree.
  // Without frame pointers most are noise, which would keep chains from merging.
  void add_wanted_rows(std::span<const KeyedRow> rows, std::vector<OrderedChain>& chains) {
    const FrameKeys& frame_keys = input_.frame_keys;
    rows_.reserve(rows.size());
    chains.reserve(rows.size());
    for (const KeyedRow& row : rows) {
      if (constexpr ptrdiff_t look_ahead = 6; &rows.back() - &row >= look_ahead) {
        constexpr size_t frames_per_line = 64 / sizeof(FrameId);
        const Stack soon = input_.profile.stack_of((&row)[look_ahead].row);
        for (size_t at = 0; at < soon.size(); at += frames_per_line) __builtin_prefetch(&soon[at]);
        __builtin_prefetch(soon.data() + soon.size());
      }
      const Callchain chain = input_.chains.chain(row.row);
      const uint32_t own = wanted_[frame_keys.as_leaf[input_.chains.leaf(row.row)]];
      const auto first_frame_from = [&](uint32_t at, auto is_sought) {
        if (!input_.options.children) return chain.size();
        while (at < chain.size() && !is_sought(wanted_[frame_keys.in_chain[chain[at]]])) ++at;
        return at;
      };
      const uint32_t first = first_frame_from(0, [](uint32_t any) { return any != no_entry; });
      if (chain.empty() || (own == no_entry && first == chain.size())) continue;
      const bool is_in_tree = first < chain.size();
      chains.push_back({.frames = is_in_tree ? chain.part(first, chain.size() - first) : chain,
                        .number = static_cast<uint32_t>(rows_.size())});
      rows_.push_back({chain,
                       {input_.profile.weight_of(row.row), input_.samples_in(row.row)},
                       own,
                       own == no_entry ? 0 : first_frame_from(first, [&](uint32_t any) {
                         return any == own;
                       })});
    }
  }

  // Only a frame key's first frame on each path counts, so it is not wanted while we are under it.
  void find_subtrees(const TreeNode& root) {
    struct Visit {
      const TreeNode* node;
      size_t ancestors;  // how many of `above` are on the path to it
    };
    struct Above {
      FrameKeyId key;
      uint32_t entry;
    };
    std::vector<Above> above(entry_count_ + 1);
    size_t above_count = 0;
    size_t found_count = 0;
    for (std::vector<Visit> visits{{&root, 0}}; !visits.empty();) {
      const auto [node, ancestors] = visits.back();
      visits.pop_back();
      for (; above_count > ancestors; --above_count) {
        wanted_[above[above_count - 1].key] = above[above_count - 1].entry;
      }
      const Callchain frames = node->frames;
      const TreeNodeId id = trees_.id_of(*node);
      if (found_.size() < found_count + frames.size())
        found_.resize(2 * (found_count + frames.size()));
      for (uint32_t frame = 0; frame < frames.size(); ++frame) {
        const FrameKeyId key = input_.frame_keys.in_chain[frames[frame]];
        const uint32_t entry = std::exchange(wanted_[key], no_entry);
        // Both are written either way, since a branch could not be predicted.
        above[above_count] = {key, entry};
        found_[found_count] = {entry, {id, frame}};
        const size_t counts = entry != no_entry ? 1 : 0;
        above_count += counts;
        found_count += counts;
      }
      for (const TreeNode& child : node->children()) {
        __builtin_prefetch(child.frames.address_of(0));
        visits.push_back({&child, above_count});
      }
    }
    found_.resize(found_count);
  }

  void add_own_trees(std::span<const OrderedChain> ordered) {
    const auto append = [](std::vector<TreeChain>& chains, Callchain frames, GraphAmount amount) {
      chains.push_back(
          {frames, amount, chains.empty() ? 0 : frames.mismatch(chains.back().frames, 0)});
    };
    IndexOrder by_entry(ordered.size());
    by_entry.sort_by([&](size_t at) { return rows_[ordered[at].number].own_entry + 1; });
    const auto row_at = [&](size_t at) -> const WantedRow& {
      return rows_[ordered[by_entry[at]].number];
    };
    std::vector<TreeChain> whole;
    std::vector<TreeChain> taken_back;
    for (size_t at = 0; at < ordered.size(); ++at) {
      const auto& [frames, amount, entry, own_frame] = row_at(at);
      if (entry == no_entry) continue;
      append(whole, frames, amount);
      if (own_frame < frames.size())
        append(taken_back, frames.part(own_frame, frames.size() - own_frame), amount.negated());
      if (at + 1 < ordered.size() && row_at(at + 1).own_entry == entry) continue;
      for (std::vector<TreeChain>* chains : {&whole, &taken_back}) {
        if (!chains->empty()) found_.push_back({entry, {trees_.add(*chains)}});
        chains->clear();
      }
    }
  }

  // A counting sort, after which each entry's start has moved on to its end.
  GraphSources sorted_by_entry() {
    trees_.shrink_to_fit();
    GraphSources sources{std::move(trees_), std::vector<TreePosition>(found_.size()),
                         std::vector<uint32_t>(entry_count_)};
    std::vector<uint32_t>& next = sources.ends;
    for (const Found& found : found_) ++next[found.entry];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Found& found : found_) sources.positions[next[found.entry]++] = found.position;
    return sources;
  }

  const ReportInput& input_;
  size_t entry_count_;
  IdVector<FrameKeyId, uint32_t> wanted_;  // entries that have a graph
  std::vector<WantedRow> rows_;
  ChainTrees trees_;
  std::vector<Found> found_;
};

}  // namespace

GraphSources collect_graph_sources(const ReportInput& input, std::span<const KeyedRow> rows,
                                   std::span<const FrameKeyId> entries,
                                   const std::vector<uint32_t>& tree_labels) {
  return SourceCollector(input, entries).collect(rows, tree_labels);
}

}  // namespace proflens
