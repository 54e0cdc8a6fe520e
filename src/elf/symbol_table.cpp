#include "elf/symbol_table.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "base/index_order.h"
#include "elf/demangle.h"

namespace proflens {
namespace {

constexpr uint64_t symbol_page = 4096;
constexpr size_t ranges_per_index_entry = 8;

// The variants of a constructor or destructor (C1 and C2, D1 and D2) are most aliases in C++.
// They demangle alike, which is cheaper to see than to compute.
bool demangle_alike(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  const auto at = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  if (at == left.size()) return true;
  return at > 0 && left.starts_with("_Z") && (left[at - 1] == 'C' || left[at - 1] == 'D') &&
         left[at] <= '5' && left.substr(at + 1) == right.substr(at + 1);
}

bool later_alias_wins(const Symbol& earlier, const Symbol& later) {
  const auto standing = [](const Symbol& symbol) {
    return std::tuple(symbol.end > symbol.start, symbol.binding != 'w', symbol.binding == 'g');
  };
  if (standing(earlier) != standing(later)) return standing(later) > standing(earlier);
  if (demangle_alike(earlier.name, later.name)) return false;
  const auto plainness = [](const Symbol& symbol) {
    const std::string name = demangle(symbol.name);
    return std::pair(SIZE_MAX - name.find_first_not_of('_'), name.size());
  };
  if (const auto order = plainness(later) <=> plainness(earlier); order != 0) return order > 0;
  return earlier.name.starts_with("SyS") || earlier.name.starts_with("compat_SyS");
}

// In one pass, since a kernel's symbols are larger than the processor's cache.
void range_sizeless_and_drop_aliases(std::vector<Symbol>& symbols) {
  size_t kept = 0;
  for (Symbol& symbol : symbols) {
    if (symbol.end == symbol.start) {
      symbol.end = &symbol != &symbols.back()
                       ? (&symbol)[1].start
                       : ((symbol.start + symbol_page - 1) & ~(symbol_page - 1)) + symbol_page;
    }
    if (kept == 0 || symbols[kept - 1].start != symbol.start) {
      if (&symbols[kept++] != &symbol) symbols[kept - 1] = symbol;
    } else if (later_alias_wins(symbols[kept - 1], symbol)) {
      symbols[kept - 1] = symbol;
    }
  }
  symbols.resize(kept);
}

// At one start, the given order stays.
IndexOrder order_by_start(std::span<const Symbol> symbols) {
  IndexOrder order(symbols.size());
  order.sort_by([&](size_t index) { return symbols[index].start; });
  return order;
}

std::vector<Symbol> reordered(std::span<const Symbol> symbols, const IndexOrder& order) {
  std::vector<Symbol> result;
  result.reserve(order.size());
  for (size_t at = 0; at < order.size(); ++at) result.push_back(symbols[order[at]]);
  return result;
}

}  // namespace

SymbolTable::SymbolTable(std::vector<Symbol> symbols) : symbols_(std::move(symbols)) {
  if (!std::ranges::is_sorted(symbols_, {}, &Symbol::start)) {
    symbols_ = reordered(symbols_, order_by_start(symbols_));
  }
  range_sizeless_and_drop_aliases(symbols_);
  lay_ranges([](uint32_t index) { return index; });
}

SymbolTable SymbolTable::newest_wins(std::span<const Symbol> symbols) {
  const IndexOrder order = order_by_start(symbols);
  SymbolTable table;
  table.symbols_ = reordered(symbols, order);
  table.lay_ranges([&](uint32_t index) { return order[index]; });
  return table;
}

[[gnu::always_inline]] inline void SymbolTable::add_range(uint64_t start, uint64_t end,
                                                          uint32_t symbol) {
  const SymbolRange range{start, end, symbol};
  ranges_.push_back(range);
  if (ranges_.size() % ranges_per_index_entry == 0) sparse_index_.push_back(end);
}

// Sweeps the addresses, giving each to the open symbol of the highest priority.
template <class PriorityOf>
void SymbolTable::lay_ranges(PriorityOf priority_of) {
  ranges_.reserve(symbols_.size());
  std::priority_queue<std::pair<uint32_t, uint32_t>> open;
  for (uint32_t next = 0; next < symbols_.size(); ++next) {
    const uint64_t limit = next + 1 < symbols_.size() ? symbols_[next + 1].start : UINT64_MAX;
    if (const Symbol& symbol = symbols_[next]; open.empty() && symbol.end <= limit) {
      if (symbol.end > symbol.start) add_range(symbol.start, symbol.end, next);
      continue;
    }
    open.emplace(priority_of(next), next);
    for (uint64_t at = symbols_[next].start; !open.empty();) {
      const uint32_t owner = open.top().second;
      const uint64_t end = std::min(symbols_[owner].end, limit);
      if (end > at) add_range(std::exchange(at, end), end, owner);
      if (symbols_[owner].end > limit) break;
      open.pop();
    }
  }
}

const SymbolTable::SymbolRange* SymbolTable::range_at(uint64_t address) const {
  // Both searches are without branches, since the processor could not predict them.
  size_t passed = 0;
  for (size_t left = sparse_index_.size() + 1; left > 1; left -= left / 2) {
    __builtin_prefetch(sparse_index_.data() + passed + (left / 4));
    __builtin_prefetch(sparse_index_.data() + passed + (left / 2) + (left / 4));
    passed += (left / 2) & -size_t{sparse_index_[passed + (left / 2) - 1] <= address};
  }
  const size_t first = passed * ranges_per_index_entry;
  size_t index = first;
  for (size_t at = first; at < std::min(first + ranges_per_index_entry, ranges_.size()); ++at) {
    index += size_t{ranges_[at].end <= address};
  }
  return index < ranges_.size() && address >= ranges_[index].start ? &ranges_[index] : nullptr;
}

const Symbol* SymbolTable::find(uint64_t address) const {
  const SymbolRange* range = range_at(address);
  return range != nullptr ? &symbols_[range->symbol] : nullptr;
}

}  // namespace proflens
