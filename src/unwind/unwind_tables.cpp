#include "unwind/unwind_tables.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "unwind/cfi_program.h"

namespace proflens {
namespace {

std::optional<UnwindRule> simple_step(const CfiRow& rules, const Arch& arch) {
  if (!rules.cfa_expression.empty() || rules.is_signal_frame ||
      rules.cfa_register >= Registers::count || !std::in_range<int32_t>(rules.cfa_offset) ||
      rules.return_register != arch.return_address) {
    return std::nullopt;
  }
  UnwindRule step{.kind = UnwindRule::Kind::simple,
                  .cfa_register = static_cast<uint8_t>(rules.cfa_register),
                  .cfa_offset = static_cast<int32_t>(rules.cfa_offset)};
  for (uint8_t number = 0; number < CfiRow::register_count; ++number) {
    const RegisterRule& rule = rules.registers[number];
    if (rule.kind == RegisterRule::Kind::unchanged) continue;
    if (rule.kind != RegisterRule::Kind::at_offset || number == arch.stack_pointer ||
        rule.number % 8 != 0 || !std::in_range<int16_t>(rule.number / 8) ||
        step.saved_count == step.saved.size()) {
      return std::nullopt;
    }
    step.saved[step.saved_count++] = {number, static_cast<int16_t>(rule.number / 8)};
  }
  return step;
}

}  // namespace

class UnwindTables::Table {
 public:
  Table(const Binary& binary, const Arch& arch, Diagnostics& diagnostics)
      : binary_(binary), arch_(arch), diagnostics_(diagnostics) {
    for (const auto& file : {binary.files().program, binary.files().debug}) {
      if (file != nullptr && file->machine() == arch.elf_machine && file->is_64_bit() &&
          file->byte_order() == std::endian::little) {
        files_.push_back(file);
      }
    }
    for (const auto kind : {CfiSection::Kind::eh_frame, CfiSection::Kind::debug_frame}) {
      for (const auto& file : files_) sources_.emplace_back(file, kind);
    }
  }

  const UnwindRule& step_at(uint64_t address, uint32_t generation) {
    const std::array<uint64_t, 2> key{address, generation};
    {
      const std::shared_lock lock(mutex_);
      if (const auto known = step_of_.find(key); known != step_of_.end()) return *known->second;
    }
    const std::scoped_lock lock(mutex_);
    const UnwindRule*& step = step_of_[key];
    if (step != nullptr) return *step;
    const bool is_jit = binary_.module().kind == ModuleKind::jit;
    step = &steps_.emplace_back(is_jit ? make_jit_step(address, generation) : make_step(address));
    return *step;
  }

 private:
  // A section is indexed only if those before it have no answer.
  struct Source {
    Source(std::shared_ptr<const ElfFile> in, CfiSection::Kind of)
        : file(std::move(in)), kind(of) {}
    std::shared_ptr<const ElfFile> file;
    CfiSection::Kind kind;
    std::optional<CfiSection> section;
  };

  UnwindRule make_step(uint64_t address) {
    using Kind = UnwindRule::Kind;
    if (files_.empty()) return {Kind::binary_missing};
    const ElfFile& file = *files_.front();
    if (!file.is_code_at(address)) return {Kind::not_code};
    // Stubs come first: where they do have CFI, it is often too coarse.
    std::optional<CfiRow> rules = file.has_code() ? stub_rules(file, address) : std::nullopt;
    // Go's DWARF has the same rules as its table, but does not say where they fail: in functions
    // that switch stacks, whose frame pointer leads on.
    if (!rules)
      rules = has_go_rules(binary_, arch_, address) ? go_rules(binary_, address)
                                                    : described_rules(address);
    if (!rules) return {file.has_code() ? Kind::no_rules : Kind::binary_missing};
    return step_by(*rules);
  }

  UnwindRule make_jit_step(uint64_t address, uint32_t generation) {
    try {
      if (const auto rules = jit_rules(binary_, arch_, address, generation)) return step_by(*rules);
    } catch (const Error& error) {
      warn_of_damage(error.what());
    }
    return {UnwindRule::Kind::generated_code};
  }

  UnwindRule step_by(const CfiRow& rules) {
    if (rules.registers[rules.return_register].kind == RegisterRule::Kind::undefined) {
      return {UnwindRule::Kind::outermost};
    }
    if (const auto step = simple_step(rules, arch_)) return *step;
    return {.kind = UnwindRule::Kind::general,
            .is_signal_frame = rules.is_signal_frame,
            .rules = &general_rules_.emplace_back(rules)};
  }

  std::optional<CfiRow> described_rules(uint64_t address) {
    for (Source& source : sources_) {
      if (!source.section) source.section.emplace(source.file, source.kind);
      const CfiSection& section = *source.section;
      try {
        if (const auto entry = section.entry_at(address)) {
          return run_frame_program(section, *entry, address);
        }
        if (!section.damage().empty()) warn_of_damage(section.damage());
      } catch (const Error& error) {
        warn_of_damage(error.what());
      }
    }
    return std::nullopt;
  }

  void warn_of_damage(std::string_view cause) {
    if (std::exchange(warned_, true)) return;
    diagnostics_.warn(printable(cause) + "; frame pointers stand in for damaged unwind rules");
  }

  const Binary& binary_;
  const Arch& arch_;
  Diagnostics& diagnostics_;
  std::vector<std::shared_ptr<const ElfFile>> files_;
  std::shared_mutex mutex_;
  std::deque<Source> sources_;
  HashMap<std::array<uint64_t, 2>, const UnwindRule*> step_of_;
  std::deque<UnwindRule> steps_;
  std::deque<CfiRow> general_rules_;
  bool warned_ = false;
};

struct UnwindTables::Store {
  std::mutex mutex;
  std::map<const Binary*, Table> tables;
};

UnwindTables::UnwindTables(const Arch& arch, Diagnostics& diagnostics)
    : arch_(arch), diagnostics_(diagnostics), store_(std::make_unique<Store>()) {}

UnwindTables::~UnwindTables() = default;

const UnwindRule& UnwindTables::step_at(const Binary& binary, uint64_t link_address,
                                        uint32_t generation) {
  std::unique_lock lock(store_->mutex);
  Table& table = store_->tables.try_emplace(&binary, binary, arch_, diagnostics_).first->second;
  lock.unlock();
  return table.step_at(link_address, generation);
}

}  // namespace proflens
