// Call frame information is written by hand after DWARF 5, section 6.4, and stacks are laid out as
// the processors' ABIs say.
#include "unwind/unwinder.h"

#include <dwarf.h>
#include <gmock/gmock.h>

#include "unit/elf_image.h"

namespace proflens::unwinding {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Opcodes = std::vector<int>;

constexpr uint64_t leaf = 0x401000;
constexpr uint64_t middle = 0x402000;
constexpr uint64_t outermost = 0x403000;
constexpr uint64_t without_cfi = 0x404000;
constexpr uint64_t trampoline = 0x405000;
constexpr uint64_t in_missing_file = 0x900000;
constexpr uint64_t stack_top = 0x7ffc0000;

constexpr int advance(int units) { return DW_CFA_advance_loc | units; }
constexpr int save(int number) { return DW_CFA_offset | number; }
constexpr int restore(int number) { return DW_CFA_restore | number; }
constexpr int small_sleb(int value) { return value & 0x7f; }

// A .debug_frame section. A function takes the CIE that was added last.
struct DebugFrame {
  void add_cie(const std::string& augmentation, int code_alignment, int data_alignment,
               int return_register, Opcodes opcodes) {
    cie = static_cast<uint32_t>(bytes.size());
    opcodes.insert(opcodes.begin(), {code_alignment, small_sleb(data_alignment), return_register});
    add(bytes_of(UINT32_MAX, uint8_t{1}) + augmentation + '\0', opcodes);
  }
  void add_function(uint64_t start, const Opcodes& opcodes) {
    add(bytes_of(cie, start, uint64_t{0x100}), opcodes);
  }
  void add(std::string body, const Opcodes& opcodes) {
    for (const int opcode : opcodes) body += static_cast<char>(opcode);
    bytes += bytes_of(static_cast<uint32_t>(body.size())) + body;
  }
  std::shared_ptr<const ElfFile> file(uint16_t machine) const {
    return ElfFile::from_bytes(ElfImage{machine, bytes}.bytes(), "program");
  }

  std::string bytes;
  uint32_t cie = 0;
};

// A row in the standard's notation: the CFA, and then R4, R6 and R8.
std::string row_text(const CfiRow& row) {
  using Kind = RegisterRule::Kind;
  std::string text =
      "[R" + std::to_string(row.cfa_register) + "]+" + std::to_string(row.cfa_offset);
  for (const int number : {4, 6, 8}) {
    const RegisterRule& rule = row.registers[number];
    if (rule.kind == Kind::unchanged) text += " s";
    if (rule.kind == Kind::at_offset) text += " c" + std::to_string(rule.number);
    if (rule.kind == Kind::in_register) text += " r" + std::to_string(rule.number);
  }
  return text;
}

// DWARF 5, appendix D.6, with a frame of 12 bytes.
TEST(CfiProgram, GivesTheTableOfTheStandardsExample) {
  DebugFrame frames;
  frames.add_cie("", 4, -4, 8, {DW_CFA_def_cfa, 7, 0, DW_CFA_same_value, 4, DW_CFA_register, 8, 1});
  frames.add_function(leaf, {advance(1),
                             DW_CFA_def_cfa_offset,
                             12,  //
                             advance(1),
                             save(8),
                             1,  //
                             advance(1),
                             save(6),
                             2,  //
                             advance(1),
                             DW_CFA_def_cfa_register,
                             6,  //
                             advance(1),
                             save(4),
                             3,  //
                             advance(12),
                             restore(4),  //
                             advance(1),
                             restore(6),
                             DW_CFA_def_cfa_register,
                             7,  //
                             advance(1),
                             restore(8),  //
                             advance(1),
                             DW_CFA_def_cfa_offset,
                             0});
  const CfiSection section(frames.file(EM_X86_64), CfiSection::Kind::debug_frame);
  const std::map<uint64_t, std::string> table{
      {0, "[R7]+0 s s r1"},         {4, "[R7]+12 s s r1"},     {8, "[R7]+12 s s c-4"},
      {12, "[R7]+12 s c-8 c-4"},    {16, "[R6]+12 s c-8 c-4"}, {20, "[R6]+12 c-12 c-8 c-4"},
      {64, "[R6]+12 c-12 c-8 c-4"}, {68, "[R6]+12 s c-8 c-4"}, {72, "[R7]+12 s s c-4"},
      {76, "[R7]+12 s s r1"},       {80, "[R7]+0 s s r1"}};
  for (const auto& [offset, row] : table) {
    const Fde entry = section.entry_at(leaf + offset).value_or(Fde{});
    EXPECT_EQ(row_text(run_frame_program(section, entry, leaf + offset)), row) << offset;
  }
  EXPECT_FALSE(section.entry_at(leaf - 1));
  EXPECT_FALSE(section.entry_at(leaf + 0x100));
}

class Unwinding : public testing::Test {
 protected:
  explicit Unwinding(const Arch& arch) : arch_(arch) {}

  // `words` are the stack from the stack pointer up.
  std::vector<uint64_t> unwind(uint64_t pc, const std::vector<uint64_t>& words) {
    const Binary binary({}, {.program = frames.file(arch_.elf_machine)}, diagnostics);
    const auto find = [&](uint64_t address) -> CodePlace {
      if (address - in_missing_file < 0x1000) return {CodePlace::Kind::missing_file};
      return {CodePlace::Kind::file, &binary, address};
    };
    std::string copy;
    for (const uint64_t word : words) copy += bytes_of(word);
    registers.set(arch_.program_counter, pc);
    registers.set(arch_.stack_pointer, stack_top);
    UnwindTables tables(arch_, diagnostics);
    Unwinder unwinder(tables);
    const UnwoundStack stack = unwinder.unwind(registers, {stack_top, copy, true}, {1, find});
    end = stack.end;
    return {stack.addresses.begin(), stack.addresses.end()};
  }

  DebugFrame frames;
  Registers registers;
  Diagnostics diagnostics;
  StackEnd end{};

 private:
  const Arch& arch_;
};

class UnwindX86 : public Unwinding {
 protected:
  static constexpr int rbx = 3;
  static constexpr int rbp = 6;
  static constexpr int rsp = 7;
  static constexpr int rip = 16;

  // A call leaves the return address on top of the stack.
  UnwindX86() : Unwinding(x86_64_arch) {
    frames.add_cie("", 1, -8, rip, {DW_CFA_def_cfa, rsp, 8, save(rip), 1});
    frames.add_function(outermost, {DW_CFA_undefined, rip});
  }
};

TEST_F(UnwindX86, FindsTheCallerAtEachInstructionOfAPrologue) {
  // push %rbp; mov %rsp,%rbp; sub $16,%rsp
  frames.add_function(leaf, {advance(1), DW_CFA_def_cfa_offset, 16, save(rbp), 2,  //
                             advance(3), DW_CFA_def_cfa_register, rbp});
  EXPECT_THAT(unwind(leaf, {outermost + 5}), ElementsAre(leaf, outermost + 4));
  EXPECT_THAT(unwind(leaf + 1, {0, outermost + 5}), ElementsAre(leaf + 1, outermost + 4));
  registers.set(rbp, stack_top + 16);
  EXPECT_THAT(unwind(leaf + 8, {1, 2, 0, outermost + 5}), ElementsAre(leaf + 8, outermost + 4));
  EXPECT_EQ(end, StackEnd::complete);
}

TEST_F(UnwindX86, ACallerUsesTheRegisterThatItsCalleeSaved) {
  frames.add_function(leaf, {DW_CFA_def_cfa_offset, 16, save(rbx), 2});
  frames.add_function(middle, {DW_CFA_def_cfa, rbx, 8});
  registers.set(rbx, 77);
  EXPECT_THAT(unwind(leaf, {stack_top + 32, middle + 5, 1, 2, outermost + 5}),
              ElementsAre(leaf, middle + 4, outermost + 4));
}

TEST_F(UnwindX86, ACallThatEndsItsFunctionTakesThatFunctionsRules) {
  frames.add_function(leaf, {});
  frames.add_function(middle, {DW_CFA_def_cfa_offset, 16});
  frames.add_function(middle + 0x100, {});
  EXPECT_THAT(unwind(leaf, {middle + 0x100, 1, outermost + 5}),
              ElementsAre(leaf, middle + 0xff, outermost + 4));
}

TEST_F(UnwindX86, AnEarlyReturnRestoresTheRememberedRow) {
  frames.add_function(leaf, {DW_CFA_def_cfa_offset, 16, DW_CFA_remember_state,  //
                             advance(4), DW_CFA_def_cfa_offset, 8,              //
                             advance(1), DW_CFA_restore_state});
  EXPECT_EQ(unwind(leaf + 4, {outermost + 5, outermost + 9}).back(), outermost + 4);
  EXPECT_EQ(unwind(leaf + 5, {outermost + 5, outermost + 9}).back(), outermost + 8);
}

TEST_F(UnwindX86, ASignalInterruptsAnInstructionAndMakesNoCall) {
  frames.add_function(leaf, {});
  frames.add_function(middle, {});
  // The interrupted stack pointer is at rsp, and the program counter above it.
  frames.add_cie("S", 1, -8, rip, {});
  frames.add_function(trampoline - 1,
                      {DW_CFA_def_cfa_expression, 3, DW_OP_breg7, 0, DW_OP_deref,  //
                       DW_CFA_expression, rip, 2, DW_OP_breg7, 8});
  EXPECT_THAT(unwind(leaf, {trampoline, stack_top + 32, middle, 0, outermost + 5}),
              ElementsAre(leaf, trampoline, middle, outermost + 4));
}

TEST_F(UnwindX86, FramePointersLeadThroughCodeWithoutRules) {
  frames.add_function(middle, {DW_CFA_def_cfa_offset, 16});
  registers.set(rbp, stack_top + 8);
  for (const uint64_t pc : {without_cfi, in_missing_file}) {
    EXPECT_THAT(unwind(pc, {1, 0, middle + 5, 2, outermost + 5}),
                ElementsAre(pc, middle + 4, outermost + 4));
  }
}

TEST_F(UnwindX86, SaysWhyAStackEndsEarly) {
  frames.add_function(leaf, {DW_CFA_def_cfa_offset, 24});
  const auto end_of = [&](uint64_t pc, const std::vector<uint64_t>& words) {
    EXPECT_THAT(unwind(pc, words), ElementsAre(pc));
    return end;
  };
  EXPECT_EQ(end_of(leaf, {1, 2}), StackEnd::copy_too_small);
  EXPECT_EQ(end_of(leaf, {1, 2, 3}), StackEnd::unreadable);
  EXPECT_EQ(end_of(leaf, {}), StackEnd::unreadable);
  EXPECT_EQ(end_of(without_cfi, {1, 2}), StackEnd::no_rules);
  EXPECT_EQ(end_of(in_missing_file, {1, 2}), StackEnd::binary_missing);
}

TEST_F(UnwindX86, AFramePointerThatPointsAtItselfEndsTheWalk) {
  registers.set(rbp, stack_top);
  EXPECT_THAT(unwind(without_cfi, {stack_top, without_cfi + 5}),
              ElementsAre(without_cfi, without_cfi + 4));
}

TEST_F(UnwindX86, AStackEndsAtTheLimitOfFrames) {
  frames.add_function(leaf, {});
  std::vector<uint64_t> words(8190, leaf + 5);
  words.push_back(outermost + 5);
  EXPECT_EQ(unwind(leaf, words).size(), 8192U);
  EXPECT_EQ(end, StackEnd::complete);
  words.insert(words.begin(), leaf + 5);
  EXPECT_EQ(unwind(leaf, words).size(), 8192U);
  EXPECT_NE(end, StackEnd::complete);
}

TEST_F(UnwindX86, DamagedRulesGiveAWarningAndCountAsNone) {
  frames.add_function(leaf, {DW_CFA_restore_state});
  registers.set(rbp, stack_top);
  EXPECT_THAT(unwind(leaf, {0, outermost + 5}), ElementsAre(leaf, outermost + 4));
  EXPECT_THAT(diagnostics.take_messages(), ElementsAre(HasSubstr("no state was saved")));
}

class UnwindAArch64 : public Unwinding {
 protected:
  static constexpr int fp = 29;
  static constexpr int lr = 30;
  static constexpr int sp = 31;

  // A call leaves the return address in the link register.
  UnwindAArch64() : Unwinding(aarch64_arch) {
    frames.add_cie("", 4, -8, lr, {DW_CFA_def_cfa, sp, 0});
    frames.add_function(leaf, {});
    // stp x29, x30, [sp, #-32]!
    frames.add_function(middle, {advance(1), DW_CFA_def_cfa_offset, 32, save(fp), 4, save(lr), 3});
    frames.add_function(outermost, {DW_CFA_undefined, lr});
  }
};

TEST_F(UnwindAArch64, OnlyTheLeafReturnsThroughTheLinkRegister) {
  registers.set(lr, middle + 12);
  EXPECT_THAT(unwind(leaf, {0, outermost + 4, 1, 2}),
              ElementsAre(leaf, middle + 11, outermost + 3));
  registers.set(lr, leaf + 8);
  EXPECT_THAT(unwind(leaf, {0, 0}), ElementsAre(leaf, leaf + 7));
  EXPECT_EQ(end, StackEnd::unreadable);
}

TEST_F(UnwindAArch64, StripsTheSignatureOfAReturnAddress) {
  constexpr uint64_t signature = uint64_t{0x2b} << 48;
  EXPECT_THAT(unwind(middle + 8, {0, (outermost + 4) | signature, 1, 2}),
              ElementsAre(middle + 8, outermost + 3));
}

// GCC puts the frame record below the locals, so the caller's frame need not begin right above it.
TEST_F(UnwindAArch64, AFrameRecordMayLieAtTheBottomOfItsFrame) {
  registers.set(fp, stack_top);
  EXPECT_THAT(unwind(without_cfi, {stack_top + 32, middle + 12, 1, 2, 0, outermost + 4, 3, 4}),
              ElementsAre(without_cfi, middle + 11, outermost + 3));
}

}  // namespace
}  // namespace proflens::unwinding
