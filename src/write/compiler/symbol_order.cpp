// Call-chain clustering, after Ottoni and Maher (CGO 2017). From the hottest function down, each
// one's cluster is put behind that of its most frequent caller. The clusters with the most samples
// to a byte then come first, so that hot code takes few pages and cache lines.
#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "base/text.h"
#include "write/compiler/compiler_profiles.h"

namespace proflens {
namespace {

struct CodeCluster {
  std::vector<size_t> functions;
  Weight weight = 0;
  uint64_t bytes = 0;

  double density() const {
    return static_cast<double>(weight) / static_cast<double>(std::max<uint64_t>(bytes, 1));
  }
};

class FunctionOrder {
 public:
  explicit FunctionOrder(const ProfiledBinary& profiled) : binary_(profiled.binary) {
    const ExecutionCounts& counts = profiled.counts;
    for (const auto& [address, count] : counts.samples) add_heat(address, count);
    for (const auto& [ends, count] : counts.calls) add_call(ends.first, ends.second, count);
    for (const auto& [ends, taken] : counts.branches) {
      add_heat(ends.second, taken.count);
      const Symbol* target = binary_.symbol_at(ends.second);
      if (target != nullptr && target->start == ends.second)
        add_call(ends.first, ends.second, taken.count);
    }
  }

  std::vector<std::string_view> names() {
    std::vector<size_t> hottest(functions_.size());
    std::iota(hottest.begin(), hottest.end(), 0);
    std::ranges::stable_sort(hottest, std::greater(),
                             [&](size_t index) { return clusters_[index].weight; });
    for (const size_t index : hottest) join_caller(index);
    std::ranges::stable_sort(clusters_, std::greater(), &CodeCluster::density);
    std::vector<std::string_view> ordered;
    HashSet<std::string_view> listed;  // local symbols may share a name
    for (const CodeCluster& cluster : clusters_) {
      for (const size_t index : cluster.functions) {
        if (listed.insert(functions_[index].name).second) ordered.push_back(functions_[index].name);
      }
    }
    return ordered;
  }

 private:
  struct Node {
    std::string_view name;
    size_t cluster = 0;
    std::map<size_t, Weight> callers;
  };

  // Nothing for code that a linker cannot move by its name.
  std::optional<size_t> function_at(uint64_t address) {
    const Symbol* symbol = binary_.symbol_at(address);
    if (symbol == nullptr || symbol->name.ends_with("@plt")) return std::nullopt;
    const auto [entry, is_new] = numbers_.try_emplace(symbol->start, functions_.size());
    if (is_new) {
      functions_.push_back({symbol->name, entry->second});
      clusters_.push_back({.functions = {entry->second}, .bytes = symbol->end - symbol->start});
    }
    return entry->second;
  }

  void add_heat(uint64_t address, Weight count) {
    if (const auto function = function_at(address)) add_weight(clusters_[*function].weight, count);
  }

  void add_call(uint64_t from, uint64_t to, Weight count) {
    const auto caller = function_at(from);
    const auto callee = function_at(to);
    if (caller && callee && caller != callee)
      add_weight(functions_[*callee].callers[*caller], count);
  }

  void join_caller(size_t index) {
    constexpr uint64_t max_cluster_bytes = uint64_t{1} << 20;
    constexpr double max_thinning = 8;
    const auto& callers = functions_[index].callers;
    if (callers.empty()) return;
    const size_t caller = std::ranges::max_element(callers, {}, [](const auto& entry) {
                            return entry.second;
                          })->first;
    const size_t number = functions_[caller].cluster;
    CodeCluster& front = clusters_[number];
    CodeCluster& own = clusters_[functions_[index].cluster];
    const CodeCluster both{.weight = front.weight + own.weight, .bytes = front.bytes + own.bytes};
    if (&front == &own || both.bytes > max_cluster_bytes ||
        both.density() * max_thinning < std::max(front.density(), own.density())) {
      return;
    }
    for (const size_t moved : own.functions) functions_[moved].cluster = number;
    front.functions.insert(front.functions.end(), own.functions.begin(), own.functions.end());
    front.weight = both.weight;
    front.bytes = both.bytes;
    own = {};
  }

  const Binary& binary_;
  HashMap<uint64_t, size_t> numbers_;
  std::vector<Node> functions_;
  std::vector<CodeCluster> clusters_;
};

}  // namespace

void write_symbol_order(Output& out, const ProfiledBinary& profiled) {
  for (const std::string_view name : FunctionOrder(profiled).names())
    out.print("{}\n", printable(name));
}

}  // namespace proflens
