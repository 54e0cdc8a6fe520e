// What a sample saved of a thread: its registers and the top of its stack.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/cursor.h"

namespace proflens {

// The registers that unwinding treats specially, by their DWARF numbers.
struct Arch {
  uint16_t elf_machine;
  uint8_t frame_pointer;
  uint8_t stack_pointer;
  uint8_t return_address;
  uint8_t program_counter;
  bool signs_return_addresses;
  // The pair that the frame pointer points at is the top of its frame. Else it can be anywhere.
  bool frame_record_is_on_top;
};

inline constexpr Arch x86_64_arch{62, 6, 7, 16, 16, false, true};
inline constexpr Arch aarch64_arch{183, 29, 31, 30, 32, true, false};

// Indexed by DWARF number.
class Registers {
 public:
  // Up to AArch64's vector length, on which the size of a frame with SVE values depends.
  static constexpr unsigned count = 47;

  bool has(uint64_t number) const { return number < count && (known_ >> number & 1) != 0; }
  uint64_t operator[](uint64_t number) const { return values_[number]; }
  std::optional<uint64_t> get(uint64_t number) const {
    return has(number) ? std::optional(values_[number]) : std::nullopt;
  }
  void set(unsigned number, uint64_t value) {
    values_[number] = value;
    known_ |= uint64_t{1} << number;
  }
  void forget(unsigned number) { known_ &= ~(uint64_t{1} << number); }

 private:
  std::array<uint64_t, count> values_{};
  uint64_t known_ = 0;
};

// Little-endian memory from the stack pointer up.
struct StackDump {
  uint64_t address = 0;
  std::string_view bytes;
  bool is_cut = false;  // it stops at the recorder's limit, and not at the stack's end

  std::optional<uint64_t> word_at(uint64_t at) const {
    const uint64_t offset = at - address;
    if (bytes.size() < 8 || offset > bytes.size() - 8) return std::nullopt;
    return load<uint64_t>(bytes.data() + offset, std::endian::little);
  }
};

}  // namespace proflens
