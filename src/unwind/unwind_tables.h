#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/diagnostics.h"
#include "symbolize/binary.h"
#include "unwind/cfi_program.h"
#include "unwind/machine_state.h"

namespace proflens {

// The way from one instruction to its caller. Nearly all CFI comes down to "add an offset to a
// register, and load a few registers from below the sum", which fits one cache line.
struct UnwindRule {
  enum class Kind : uint8_t {
    simple,
    general,  // see `rules`
    outermost,
    // With the rest, the frame pointer is all that there is to go by.
    no_rules,
    generated_code,
    binary_missing,
    not_code,
  };
  struct Saved {
    uint8_t number;
    int16_t words;  // from the CFA
  };

  Kind kind = Kind::not_code;
  bool is_signal_frame = false;
  uint8_t cfa_register = 0;
  uint8_t saved_count = 0;
  int32_t cfa_offset = 0;
  std::array<Saved, 12> saved{};
  const CfiRow* rules = nullptr;

  // Where a simple step finds a register, in bytes from the CFA.
  std::optional<int64_t> slot_of(uint8_t number) const {
    for (unsigned index = 0; index < saved_count; ++index) {
      if (saved[index].number == number) return 8 * saved[index].words;
    }
    return std::nullopt;
  }
};

// Reads each binary's CFI once, and each address's step once, whatever the number of threads and
// of recorded processes. Thread-safe.
class UnwindTables {
 public:
  UnwindTables(const Arch& arch, Diagnostics& diagnostics);
  ~UnwindTables();

  const Arch& arch() const { return arch_; }
  // The step lives as long as the tables. Damaged CFI gives a warning, and counts as none.
  const UnwindRule& step_at(const Binary& binary, uint64_t link_address, uint32_t generation = 0);

 private:
  class Table;
  struct Store;

  const Arch& arch_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Store> store_;
};

}  // namespace proflens
