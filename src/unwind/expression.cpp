#include <dwarf.h>

#include <algorithm>
#include <array>

#include "base/leb128.h"
#include "unwind/cfi_program.h"

namespace proflens {
namespace {

constexpr int max_expression_steps = 1000;

std::optional<uint64_t> binary_operation(uint8_t opcode, uint64_t left, uint64_t right) {
  const auto signed_left = static_cast<int64_t>(left);
  const auto signed_right = static_cast<int64_t>(right);
  switch (opcode) {
    case DW_OP_and: return left & right;
    case DW_OP_or: return left | right;
    case DW_OP_xor: return left ^ right;
    case DW_OP_plus: return left + right;
    case DW_OP_minus: return left - right;
    case DW_OP_mul: return left * right;
    case DW_OP_div:
      if (right == 0) return std::nullopt;
      return signed_right == -1 ? -left : static_cast<uint64_t>(signed_left / signed_right);
    case DW_OP_mod: return right == 0 ? std::nullopt : std::optional(left % right);
    case DW_OP_shl: return right < 64 ? left << right : 0;
    case DW_OP_shr: return right < 64 ? left >> right : 0;
    case DW_OP_shra: return signed_left >> std::min<uint64_t>(right, 63);
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return signed_left < signed_right;
    case DW_OP_le: return signed_left <= signed_right;
    case DW_OP_gt: return signed_left > signed_right;
    case DW_OP_ge: return signed_left >= signed_right;
    default: return std::nullopt;
  }
}

// Memory that was not copied is an everyday failure, so it sets a flag and throws nothing.
class ExpressionMachine {
 public:
  ExpressionMachine(std::string_view expression, const Registers& registers,
                    const StackDump& memory)
      : code_(expression, std::endian::little, ""), registers_(registers), memory_(memory) {}

  void push(std::optional<uint64_t> value) {
    if (!value || depth_ == values_.size()) {
      failed_ = true;
    } else {
      values_[depth_++] = *value;
    }
  }

  std::optional<uint64_t> run() {
    for (int steps = 0; !code_.at_end() && !failed_; ++steps) {
      if (steps == max_expression_steps) return std::nullopt;
      execute(code_.u8());
    }
    return failed_ ? std::nullopt : peek(0);
  }

  std::optional<uint64_t> unsaved_address;

 private:
  std::optional<uint64_t> peek(size_t below_top) const {
    return below_top < depth_ ? std::optional(values_[depth_ - 1 - below_top]) : std::nullopt;
  }
  uint64_t pop() {
    failed_ |= depth_ == 0;
    return depth_ == 0 ? 0 : values_[--depth_];
  }
  void push_register(uint64_t number) {
    const uint64_t offset = read_sleb(code_);
    push(registers_.has(number) ? std::optional(registers_[number] + offset) : std::nullopt);
  }
  void dereference(unsigned size) {
    const uint64_t address = pop();
    const auto word = memory_.word_at(address);
    if (!word && !failed_) unsaved_address = address;
    push(word && size < 8 ? *word & ((uint64_t{1} << (8 * size)) - 1) : word);
  }
  void sink_top(size_t below) {
    failed_ |= below >= depth_;
    auto* end = values_.data() + depth_;
    if (!failed_) std::rotate(end - 1 - below, end - 1, end);
  }
  void jump_if(bool taken) {
    const uint64_t distance = sign_extended(code_.u16());
    if (taken) code_.seek(code_.position() + distance);
  }

  void execute(uint8_t opcode) {
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) return push(opcode - DW_OP_lit0);
    if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31) return push_register(opcode - DW_OP_breg0);
    switch (opcode) {
      case DW_OP_nop: return;
      case DW_OP_bregx: return push_register(read_uleb(code_));
      case DW_OP_const1u: return push(code_.u8());
      case DW_OP_const2u: return push(code_.u16());
      case DW_OP_const4u: return push(code_.u32());
      case DW_OP_const1s: return push(sign_extended(code_.u8()));
      case DW_OP_const2s: return push(sign_extended(code_.u16()));
      case DW_OP_const4s: return push(sign_extended(code_.u32()));
      case DW_OP_const8u:
      case DW_OP_const8s: return push(code_.u64());
      case DW_OP_constu: return push(read_uleb(code_));
      case DW_OP_consts: return push(read_sleb(code_));
      case DW_OP_dup: return push(peek(0));
      case DW_OP_over: return push(peek(1));
      case DW_OP_pick: return push(peek(code_.u8()));
      case DW_OP_drop: pop(); return;
      case DW_OP_swap: return sink_top(1);
      case DW_OP_rot: return sink_top(2);
      case DW_OP_deref: return dereference(8);
      case DW_OP_deref_size: return dereference(code_.u8());
      case DW_OP_neg: return push(-pop());
      case DW_OP_not: return push(~pop());
      case DW_OP_abs: {
        const uint64_t value = pop();
        return push(std::min(value, -value));
      }
      case DW_OP_plus_uconst: return push(pop() + read_uleb(code_));
      case DW_OP_skip: return jump_if(true);
      case DW_OP_bra: return jump_if(pop() != 0);
      default: {
        const uint64_t right = pop();
        return push(binary_operation(opcode, pop(), right));
      }
    }
  }

  Cursor code_;
  const Registers& registers_;
  const StackDump& memory_;
  std::array<uint64_t, 32> values_{};
  size_t depth_ = 0;
  bool failed_ = false;
};

}  // namespace

std::optional<uint64_t> evaluate_expression(std::string_view expression, const Registers& registers,
                                            const StackDump& memory, std::optional<uint64_t> cfa,
                                            std::optional<uint64_t>* unsaved_address) {
  ExpressionMachine machine(expression, registers, memory);
  if (cfa) machine.push(cfa);
  try {
    const auto value = machine.run();
    if (unsaved_address != nullptr) *unsaved_address = machine.unsaved_address;
    return value;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace proflens
