// `strip` removes a program's symbols, but not what it needs to run: the unwind rules, which have
// an entry for each function and so give its bounds, and in Go the table of functions.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "base/diagnostics.h"
#include "base/hash.h"
#include "elf/cfi_section.h"
#include "elf/symbol_table.h"
#include "symbolize/go_table.h"

namespace proflens {

// The functions of a program that its symbols may not cover. Each is read when it is first asked
// for, so a large program costs no more than a small one. Thread-safe; addresses are link-time.
class StrippedCode {
 public:
  StrippedCode(std::shared_ptr<const ElfFile> program, std::string_view module_name,
               Diagnostics& diagnostics);

  // Null unless it is a Go program.
  const GoTable* go_table() const;
  const Symbol* go_function_at(uint64_t address) const;
  // Named after its start, as in "[postgres+0x1a30]".
  const Symbol* unnamed_function_at(uint64_t address) const;

 private:
  const Symbol* keep(Symbol symbol) const;

  std::shared_ptr<const ElfFile> program_;
  std::string module_name_;
  Diagnostics& diagnostics_;
  mutable std::once_flag go_table_once_;
  mutable std::unique_ptr<GoTable> go_table_;
  mutable std::once_flag unwind_rules_once_;
  mutable std::optional<CfiSection> unwind_rules_;
  mutable std::mutex mutex_;
  mutable HashMap<uint64_t, const Symbol*> symbol_by_start_;
  mutable std::deque<Symbol> symbols_;
  mutable std::deque<std::string> names_;
  mutable std::atomic<bool> has_warned_ = false;
};

}  // namespace proflens
