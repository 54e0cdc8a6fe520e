#include "elf/symbol_table.h"

#include <gtest/gtest.h>

#include <random>

namespace proflens {
namespace {

std::string_view symbol_name_at(const SymbolTable& table, uint64_t address) {
  const Symbol* symbol = table.find(address);
  return symbol != nullptr ? symbol->name : "-";
}

TEST(SymbolTable, StretchesOnlySymbolsWithoutASize) {
  const SymbolTable table({{0x300, 0x300, "last"}, {0x100, 0x100, "label"}, {0x200, 0x210, "f"}});
  EXPECT_EQ(symbol_name_at(table, 0x1ff), "label");
  EXPECT_EQ(symbol_name_at(table, 0x210), "-");
  EXPECT_EQ(symbol_name_at(table, 0x1fff), "last");
  EXPECT_EQ(symbol_name_at(table, 0x2000), "-");
}

TEST(SymbolTable, KeepsTheMostPublicAlias) {
  const auto winner = [](Symbol first, Symbol second) {
    return symbol_name_at(SymbolTable({first, second}), 1);
  };
  EXPECT_EQ(winner({1, 9, "weak", 'w'}, {1, 9, "local", 'l'}), "local");
  EXPECT_EQ(winner({1, 9, "global", 'g'}, {1, 9, "a_long_local", 'l'}), "global");
  EXPECT_EQ(winner({1, 9, "__libc_read"}, {1, 9, "read"}), "read");
  EXPECT_EQ(winner({1, 9, "open"}, {1, 9, "open64"}), "open64");
  EXPECT_EQ(winner({1, 9, "SyS_read"}, {1, 9, "sys_read"}), "sys_read");
}

TEST(SymbolTable, TheNewestJitSymbolWins) {
  std::mt19937 random(1);
  std::vector<Symbol> symbols;
  for (int count = 0; count < 300; ++count) {
    const uint64_t start = random() % 3000;
    symbols.push_back({start, start + 1 + (random() % 40)});
  }
  const SymbolTable table = SymbolTable::newest_wins(symbols);
  for (uint64_t address = 0; address < 3100; ++address) {
    Symbol newest;
    for (const Symbol& symbol : symbols) {
      if (symbol.start <= address && address < symbol.end) newest = symbol;
    }
    const Symbol found = table.find(address) != nullptr ? *table.find(address) : Symbol{};
    ASSERT_EQ(std::pair(found.start, found.end), std::pair(newest.start, newest.end)) << address;
  }
}

}  // namespace
}  // namespace proflens
