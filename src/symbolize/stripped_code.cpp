#include "symbolize/stripped_code.h"

#include "base/text.h"
#include "model/module.h"

namespace proflens {

StrippedCode::StrippedCode(std::shared_ptr<const ElfFile> program, std::string_view module_name,
                           Diagnostics& diagnostics)
    : program_(std::move(program)), module_name_(module_name), diagnostics_(diagnostics) {}

const GoTable* StrippedCode::go_table() const {
  std::call_once(go_table_once_, [this] { go_table_ = GoTable::find_in(*program_, diagnostics_); });
  return go_table_.get();
}

const Symbol* StrippedCode::go_function_at(uint64_t address) const {
  const auto function = go_table() != nullptr ? go_table_->function_at(address) : std::nullopt;
  return function ? keep(*function) : nullptr;
}

const Symbol* StrippedCode::unnamed_function_at(uint64_t address) const {
  std::call_once(unwind_rules_once_,
                 [this] { unwind_rules_.emplace(program_, CfiSection::Kind::eh_frame); });
  std::string damage;
  try {
    if (const auto entry = unwind_rules_->entry_at(address)) {
      return keep({entry->start, entry->start + entry->size});
    }
    damage = unwind_rules_->damage();
  } catch (const Error& error) {
    damage = error.what();
  }
  if (!damage.empty() && !has_warned_.exchange(true)) {
    diagnostics_.warn(printable(damage) +
                      "; some code without names is not divided into functions");
  }
  return nullptr;
}

// A function is known by the address of its Symbol, so there is only one.
const Symbol* StrippedCode::keep(Symbol symbol) const {
  const std::scoped_lock lock(mutex_);
  const Symbol*& kept = symbol_by_start_[symbol.start];
  if (kept != nullptr) return kept;
  if (symbol.name.empty())
    symbol.name = names_.emplace_back(unnamed_function_name(module_name_, symbol.start));
  return kept = &symbols_.emplace_back(symbol);
}

}  // namespace proflens
