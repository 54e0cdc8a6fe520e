#include "unwind/cfi_program.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <vector>

#include "base/leb128.h"

namespace proflens {
namespace {

constexpr size_t max_remembered_states = 256;

class FrameProgram {
 public:
  FrameProgram(const CfiSection& section, const Fde& entry, uint64_t target)
      : section_(section), entry_(entry), target_(target), address_(entry.start) {}

  CfiRow run() {
    Cursor shared = section_.cursor_over(entry_.shared_instructions);
    if (entry_.return_register >= CfiRow::register_count) {
      throw shared.error("the return address is in an unknown register");
    }
    rules_.return_register = static_cast<unsigned>(entry_.return_register);
    rules_.is_signal_frame = entry_.is_signal_frame;
    while (!shared.at_end()) execute(shared);
    initial_ = rules_;
    Cursor own = section_.cursor_over(entry_.instructions);
    while (!own.at_end() && address_ <= target_) execute(own);
    return rules_;
  }

 private:
  using Kind = RegisterRule::Kind;

  int64_t scaled(uint64_t factor) const {
    return static_cast<int64_t>(factor * entry_.data_alignment);
  }
  void advance(uint64_t units) { address_ += units * entry_.code_alignment; }
  void set(uint64_t number, const RegisterRule& rule) {
    if (number < CfiRow::register_count) rules_.registers[number] = rule;
  }
  void restore(uint64_t number) {
    if (number < CfiRow::register_count) set(number, initial_.registers[number]);
  }
  void set_cfa_register(uint64_t number) {
    rules_.cfa_register = number;
    rules_.cfa_expression = {};
  }

  void execute(Cursor& code) {
    const uint8_t opcode = code.u8();
    const uint8_t operand = opcode & 0x3f;
    switch (opcode & 0xc0) {
      case DW_CFA_advance_loc: return advance(operand);
      case DW_CFA_offset: return set(operand, {Kind::at_offset, scaled(read_uleb(code))});
      case DW_CFA_restore: return restore(operand);
      default: return execute_extended(opcode, code);
    }
  }

  void execute_extended(uint8_t opcode, Cursor& code) {
    switch (opcode) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // return addresses are stripped, signed or not
      case DW_CFA_AARCH64_negate_ra_state - 1: break;  // its variant that signs with the pc
      case DW_CFA_GNU_args_size: read_uleb(code); break;
      case DW_CFA_set_loc: address_ = section_.read_pointer(code, entry_.pointer_encoding); break;
      case DW_CFA_advance_loc1: advance(code.u8()); break;
      case DW_CFA_advance_loc2: advance(code.u16()); break;
      case DW_CFA_advance_loc4: advance(code.u32()); break;
      case DW_CFA_def_cfa: set_cfa_register(read_uleb(code)); [[fallthrough]];
      case DW_CFA_def_cfa_offset: rules_.cfa_offset = static_cast<int64_t>(read_uleb(code)); break;
      case DW_CFA_def_cfa_sf: set_cfa_register(read_uleb(code)); [[fallthrough]];
      case DW_CFA_def_cfa_offset_sf: rules_.cfa_offset = scaled(read_sleb(code)); break;
      case DW_CFA_def_cfa_register: set_cfa_register(read_uleb(code)); break;
      case DW_CFA_def_cfa_expression: rules_.cfa_expression = code.take(read_uleb(code)); break;
      case DW_CFA_restore_extended: restore(read_uleb(code)); break;
      case DW_CFA_remember_state:
        if (remembered_.size() == max_remembered_states) {
          throw code.error(fmt::format("more states are remembered than the limit of {}",
                                       max_remembered_states));
        }
        remembered_.push_back(rules_);
        break;
      case DW_CFA_restore_state:
        if (remembered_.empty()) throw code.error("no state was saved");
        rules_ = remembered_.back();
        remembered_.pop_back();
        break;
      default: {
        const uint64_t number = read_uleb(code);
        set(number, read_rule(opcode, code));
      }
    }
  }

  RegisterRule read_rule(uint8_t opcode, Cursor& code) const {
    switch (opcode) {
      case DW_CFA_undefined: return {Kind::undefined};
      case DW_CFA_same_value: return {Kind::unchanged};
      case DW_CFA_register: return {Kind::in_register, static_cast<int64_t>(read_uleb(code))};
      case DW_CFA_offset_extended: return {Kind::at_offset, scaled(read_uleb(code))};
      case DW_CFA_offset_extended_sf: return {Kind::at_offset, scaled(read_sleb(code))};
      case DW_CFA_GNU_negative_offset_extended: return {Kind::at_offset, scaled(-read_uleb(code))};
      case DW_CFA_val_offset: return {Kind::is_offset, scaled(read_uleb(code))};
      case DW_CFA_val_offset_sf: return {Kind::is_offset, scaled(read_sleb(code))};
      case DW_CFA_expression: return {Kind::at_expression, 0, code.take(read_uleb(code))};
      case DW_CFA_val_expression: return {Kind::is_expression, 0, code.take(read_uleb(code))};
      default: throw code.error(fmt::format("unknown call frame instruction {:#x}", opcode));
    }
  }

  const CfiSection& section_;
  const Fde& entry_;
  uint64_t target_;
  uint64_t address_;
  CfiRow rules_;
  CfiRow initial_;
  std::vector<CfiRow> remembered_;
};

}  // namespace

CfiRow run_frame_program(const CfiSection& section, const Fde& entry, uint64_t link_address) {
  return FrameProgram(section, entry, link_address).run();
}

}  // namespace proflens
