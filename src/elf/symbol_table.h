// Symbols do not tile a binary: some have no size, several share an address, and some lie inside
// others. They are flattened once into ranges that do not overlap, so a lookup is a binary search.
//
//   symbols                               ranges
//   0x100 size 0x80  outer                [0x100, 0x120) outer
//   0x120 size 0x10  inner                [0x120, 0x130) inner
//                                         [0x130, 0x180) outer
//   0x200 size 0     start                [0x200, 0x240) start
//   0x240 size 0x20  read, __read         [0x240, 0x260) read
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace proflens {

struct Symbol {
  uint64_t start = 0;
  uint64_t end = 0;       // exclusive
  std::string_view name;  // not demangled; owned by whatever owns the table
  char binding = 'g';     // 'g'lobal, 'l'ocal or 'w'eak
  bool is_code = true;    // only kallsyms tells
};

// Address ranges and their names. Ranges may nest; the innermost one wins.
class SymbolTable {
 public:
  // Addresses that one symbol answers for. Ranges do not overlap.
  struct SymbolRange {
    uint64_t start;
    uint64_t end;
    uint32_t symbol;
  };

  SymbolTable() = default;
  // Takes symbols as a file lists them, and follows perf: one without a size reaches to the next,
  // and of several at one address the most public name stays.
  explicit SymbolTable(std::vector<Symbol> symbols);
  // For JIT maps, where code is replaced: a later symbol hides what it overlaps.
  static SymbolTable newest_wins(std::span<const Symbol> symbols);

  const Symbol* find(uint64_t address) const;
  const SymbolRange* range_at(uint64_t address) const;
  // Both by rising start.
  std::span<const SymbolRange> ranges() const { return ranges_; }
  std::span<const Symbol> symbols() const { return symbols_; }

 private:
  void add_range(uint64_t start, uint64_t end, uint32_t symbol);
  template <class PriorityOf>
  void lay_ranges(PriorityOf priority_of);

  std::vector<Symbol> symbols_;
  std::vector<SymbolRange> ranges_;
  // The end of every few ranges: small enough to stay in the cache, which they are not.
  std::vector<uint64_t> sparse_index_;
};

}  // namespace proflens
