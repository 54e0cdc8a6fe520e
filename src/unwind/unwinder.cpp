#include "unwind/unwinder.h"

#include <algorithm>

#include "unwind/cfi_program.h"

namespace proflens {
namespace {

using StepKind = UnwindRule::Kind;

constexpr unsigned cache_bits = 13;
constexpr size_t max_unwound_frames = 8192;  // the words in perf's largest copy

// Not an empty optional, whose copies through memory stalled the loop.
constexpr uint64_t no_caller = UINT64_MAX;

bool has_rules(const UnwindRule& step) { return step.kind <= StepKind::outermost; }

// The registers of one frame after another. A failed step leaves them in no useful state.
class FrameWalk {
 public:
  FrameWalk(const Arch& arch, const Registers& registers, const StackDump& stack)
      : arch_(arch), registers_(registers), stack_(stack) {}

  // Moves to the caller, and returns the address at which that goes on.
  uint64_t leave(const UnwindRule& step, uint64_t pc, bool was_interrupted) {
    const uint64_t sp = left_stack_pointer_ = registers_[arch_.stack_pointer];
    uint64_t caller = no_caller;
    if (!knows_stack_pointer_) [[unlikely]]
      recover_stack_pointer(step);
    if (step.kind == StepKind::simple && knows_stack_pointer_) [[likely]] {
      // A function that has made a call has overwritten its link register.
      if (!was_interrupted) registers_.forget(arch_.return_address);
      caller = follow(step);
    } else if (step.kind == StepKind::general && knows_stack_pointer_) {
      registers_.set(arch_.program_counter, pc);
      caller = follow(*step.rules).value_or(no_caller);
    } else {
      caller = follow_frame_pointer().value_or(no_caller);
    }
    // Stacks grow down. A handler may have had a stack of its own, and a leaf no frame.
    const uint64_t caller_sp = registers_[arch_.stack_pointer];
    const bool rose = caller_sp > sp || (was_interrupted && caller_sp == sp);
    return rose || step.is_signal_frame ? caller : no_caller;
  }

  // Start-up code without CFI marks the outermost frame with a null frame pointer.
  bool has_null_frame_pointer() const { return registers_.get(arch_.frame_pointer) == 0; }
  uint64_t left_stack_pointer() const { return left_stack_pointer_; }
  bool ran_out_of_copy() const { return stack_.is_cut && read_past_end_; }

 private:
  void note_failed_read(uint64_t address) {
    // Further up, it is more likely another stack, or no address at all.
    constexpr uint64_t largest_frame = uint64_t{1} << 20;
    read_past_end_ |= address - stack_.address < stack_.bytes.size() + largest_frame;
  }

  std::optional<uint64_t> read(uint64_t address) {
    const auto word = stack_.word_at(address);
    if (!word) note_failed_read(address);
    return word;
  }

  // The frame pointer points at the slot in which this function saved it, and so tells its CFA.
  void recover_stack_pointer(const UnwindRule& step) {
    const auto slot =
        step.kind == StepKind::simple ? step.slot_of(arch_.frame_pointer) : std::nullopt;
    if (!slot || !registers_.has(arch_.frame_pointer)) return;
    if (step.cfa_register == arch_.stack_pointer) {
      const uint64_t cfa = registers_[arch_.frame_pointer] - *slot;
      registers_.set(arch_.stack_pointer, cfa - step.cfa_offset);
    }
    knows_stack_pointer_ = true;
  }

  void assign(unsigned number, std::optional<uint64_t> value) {
    value ? registers_.set(number, *value) : registers_.forget(number);
  }

  // In an epilogue, the rules still name the slots of registers that were popped. Those are below
  // the copy, and the registers have their callers' values again.
  void restore(unsigned number, uint64_t address) {
    constexpr uint64_t red_zone = 128;
    if (const auto word = read(address)) [[likely]] {
      registers_.set(number, *word);
    } else if (stack_.address - address > red_zone) {
      registers_.forget(number);
    }
  }

  uint64_t follow(const UnwindRule& step) {
    if (!registers_.has(step.cfa_register)) return no_caller;
    const uint64_t cfa = registers_[step.cfa_register] + step.cfa_offset;
    for (unsigned index = 0; index < step.saved_count; ++index) {
      restore(step.saved[index].number, cfa + (8 * step.saved[index].words));
    }
    registers_.set(arch_.stack_pointer, cfa);
    return registers_.has(arch_.return_address) ? registers_[arch_.return_address] : no_caller;
  }

  std::optional<uint64_t> follow(const CfiRow& rules) {
    using Kind = RegisterRule::Kind;
    const Registers callee = registers_;
    std::optional<uint64_t> cfa;
    if (!rules.cfa_expression.empty()) {
      std::optional<uint64_t> unsaved;
      cfa = evaluate_expression(rules.cfa_expression, callee, stack_, std::nullopt, &unsaved);
      if (unsaved) note_failed_read(*unsaved);
    } else if (callee.has(rules.cfa_register)) {
      cfa = callee[rules.cfa_register] + rules.cfa_offset;
    }
    if (!cfa) return std::nullopt;
    registers_.set(arch_.stack_pointer, *cfa);
    for (unsigned number = 0; number < CfiRow::register_count; ++number) {
      const RegisterRule& rule = rules.registers[number];
      const auto evaluate = [&] {
        return evaluate_expression(rule.expression, callee, stack_, cfa);
      };
      switch (rule.kind) {
        case Kind::unchanged: break;
        case Kind::undefined: registers_.forget(number); break;
        case Kind::at_offset: restore(number, *cfa + rule.number); break;
        case Kind::is_offset: registers_.set(number, *cfa + rule.number); break;
        case Kind::in_register: assign(number, callee.get(rule.number)); break;
        case Kind::at_expression: restore(number, evaluate().value_or(0)); break;
        case Kind::is_expression: assign(number, evaluate()); break;
      }
    }
    return registers_.get(rules.return_register);
  }

  // On both processors it points at the caller's frame pointer, with the return address above.
  std::optional<uint64_t> follow_frame_pointer() {
    const auto frame = registers_.get(arch_.frame_pointer);
    if (!frame || *frame < registers_[arch_.stack_pointer] || *frame % 8 != 0) {
      return std::nullopt;
    }
    const auto caller = read(*frame + 8);
    if (!caller) return std::nullopt;
    assign(arch_.frame_pointer, read(*frame));
    registers_.set(arch_.stack_pointer, *frame + 16);
    knows_stack_pointer_ = arch_.frame_record_is_on_top;
    return caller;
  }

  const Arch& arch_;
  Registers registers_;
  const StackDump& stack_;
  uint64_t left_stack_pointer_ = 0;
  bool knows_stack_pointer_ = true;  // else the register has a lower bound
  bool read_past_end_ = false;
};

StackEnd why_stuck(const UnwindRule& step, const FrameWalk& walk, const StackDump& stack) {
  if (stack.bytes.empty()) return StackEnd::unreadable;
  if (step.kind == StepKind::binary_missing) return StackEnd::binary_missing;
  if (walk.ran_out_of_copy()) return StackEnd::copy_too_small;
  return has_rules(step) || step.kind == StepKind::not_code ? StackEnd::unreadable
                                                            : StackEnd::no_rules;
}

}  // namespace

std::string_view cause_of(StackEnd end) {
  switch (end) {
    case StackEnd::complete: return "complete";
    case StackEnd::copy_too_small: return "deeper than the copy of the stack";
    case StackEnd::binary_missing: return "binary missing";
    case StackEnd::no_rules: return "code with no unwind rules and no frame pointer";
    default: return "stack unreadable";
  }
}

Unwinder::Unwinder(UnwindTables& tables) : tables_(tables), cache_(size_t{1} << cache_bits) {
  addresses_.reserve(max_unwound_frames);
}

const UnwindRule& Unwinder::step_at(uint64_t address, const CodeMap& code) {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  CacheEntry& entry = cache_[((address ^ code.id << 20) * golden_ratio) >> (64 - cache_bits)];
  if (entry.address != address || entry.map_id != code.id || entry.step == nullptr) [[unlikely]] {
    entry = {address, code.id, &find_step(address, code)};
  }
  return *entry.step;
}

const UnwindRule& Unwinder::find_step(uint64_t address, const CodeMap& code) {
  static constexpr UnwindRule in_nothing{StepKind::not_code};
  static constexpr UnwindRule in_generated_code{StepKind::generated_code};
  static constexpr UnwindRule in_missing_file{StepKind::binary_missing};
  const CodePlace place = code.find(address);
  switch (place.kind) {
    case CodePlace::Kind::file: return tables_.step_at(*place.binary, place.link_address);
    case CodePlace::Kind::missing_file: return in_missing_file;
    case CodePlace::Kind::generated_code:
      if (place.binary == nullptr) return in_generated_code;
      return tables_.step_at(*place.binary, place.link_address, place.generation);
    default: return in_nothing;
  }
}

// The signature fills the bits that addresses do not use, and no recording says how many those are.
uint64_t Unwinder::without_signature(uint64_t return_address, const CodeMap& code) {
  const auto low_bits = [&](int bits) { return return_address & ((uint64_t{1} << bits) - 1); };
  for (const int bits : {48, 47, 42, 39}) {
    if (step_at(low_bits(bits) - 1, code).kind != StepKind::not_code) return low_bits(bits);
  }
  return low_bits(48);
}

std::optional<uint64_t> Unwinder::caller_in_link_register(uint64_t pc, uint64_t link,
                                                          const CodeMap& code) {
  const UnwindRule& step = step_at(pc, code);
  if (step.kind != StepKind::simple || step.slot_of(tables_.arch().return_address)) {
    return std::nullopt;
  }
  const uint64_t caller = without_signature(link, code);
  if (step_at(caller - 1, code).kind == StepKind::not_code) return std::nullopt;
  return caller;
}

UnwoundStack Unwinder::unwind(const Registers& registers, const StackDump& stack,
                              const CodeMap& code) {
  // The copy is seldom in the cache, and the walk would meet its misses one after another.
  constexpr size_t usual_depth = 2048;
  for (size_t at = 0; at < std::min(stack.bytes.size(), usual_depth); at += 64) {
    __builtin_prefetch(&stack.bytes[at]);
  }
  const Arch& arch = tables_.arch();
  FrameWalk walk(arch, registers, stack);
  uint64_t pc = registers[arch.program_counter];
  const UnwindRule* step = &step_at(pc, code);
  bool was_interrupted = true;
  // A frame pointer may lead past frames of a missing binary, or astray.
  bool met_missing_binary = false;
  addresses_.assign(1, pc);
  while (step->kind != StepKind::outermost) {
    if (step->kind == StepKind::no_rules && walk.has_null_frame_pointer()) break;
    met_missing_binary |= step->kind == StepKind::binary_missing;
    const uint64_t caller = walk.leave(*step, pc, was_interrupted);
    if (caller == 0 && step->kind == StepKind::simple) break;
    was_interrupted = step->is_signal_frame;
    const UnwindRule* next = nullptr;
    if (caller != no_caller && addresses_.size() < max_unwound_frames) {
      pc = arch.signs_return_addresses ? without_signature(caller, code) : caller;
      next = &step_at(was_interrupted ? pc : pc - 1, code);
    }
    if (next == nullptr || next->kind == StepKind::not_code) {
      const StackEnd end = why_stuck(*step, walk, stack);
      const bool misled = met_missing_binary && end != StackEnd::copy_too_small;
      return {addresses_, misled ? StackEnd::binary_missing : end, walk.left_stack_pointer()};
    }
    step = next;
    // No call comes before the trampoline that a signal handler returns to.
    addresses_.push_back(was_interrupted || step->is_signal_frame ? pc : pc - 1);
  }
  return {addresses_, StackEnd::complete};
}

}  // namespace proflens
