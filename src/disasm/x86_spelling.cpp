#include "disasm/x86_spelling.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace proflens {
namespace {

using Respelling = std::pair<std::string_view, std::string_view>;

constexpr std::array<Respelling, 6> condition_names{
    {{"z", "e"}, {"nz", "ne"}, {"nbe", "a"}, {"nb", "ae"}, {"nl", "ge"}, {"nle", "g"}}};
constexpr std::array<Respelling, 6> att_names{{{"cbw", "cbtw"},
                                               {"cwde", "cwtl"},
                                               {"cdqe", "cltq"},
                                               {"cwd", "cwtd"},
                                               {"cdq", "cltd"},
                                               {"cqo", "cqto"}}};

std::string_view respelled(std::span<const Respelling> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Respelling::first);
  return found == table.end() ? name : found->second;
}

char size_letter(const ZydisDecodedOperand& operand) {
  if (operand.size == 8) return 'b';
  if (operand.size == 16) return 'w';
  return operand.size == 32 ? 'l' : 'q';
}

bool is_vector_register(const ZydisDecodedOperand& operand) {
  if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER) return false;
  const ZydisRegisterClass kind = ZydisRegisterGetClass(operand.reg.value);
  return kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_ZMM ||
         kind == ZYDIS_REGCLASS_MMX || kind == ZYDIS_REGCLASS_MASK;
}

std::string att_mnemonic(std::string_view name, std::string_view suffix,
                         std::span<const ZydisDecodedOperand> operands) {
  if ((name == "movzx" || name == "movsx" || name == "movsxd") && operands.size() == 2) {
    return std::string(name.substr(0, 4)) + size_letter(operands[1]) + size_letter(operands[0]);
  }
  // A register tells the size, but for conversions.
  const bool needs_no_suffix =
      name == "call" || name == "jmp" || name == "push" || name == "pop" ||
      name.starts_with("prefetch") ||
      (std::ranges::any_of(operands, is_vector_register) && !contains(name, "cvtsi") &&
       !contains(name, "cvtpd") && !contains(name, "fpclass"));
  if (needs_no_suffix) return std::string(name);
  if (name.starts_with('f') && !operands.empty() && operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) {
    const bool is_integer = name.starts_with("fi");
    const bool is_number = is_integer || operands[0].element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
                           operands[0].element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ||
                           operands[0].element_type == ZYDIS_ELEMENT_TYPE_FLOAT80;
    // x87 sizes have letters of their own: short, long, and ten bytes or long long.
    const unsigned rank = operands[0].size / (is_integer ? 16 : 32);
    const char* longest = is_integer ? "ll" : "t";
    const bool is_longest = operands[0].size == (is_integer ? 64 : 80);
    suffix = !is_number ? "" : is_longest ? longest : rank == 1 ? "s" : "l";
  }
  return std::string(respelled(att_names, name)) + std::string(suffix);
}

}  // namespace

std::string gnu_spelling(std::string text, const ZydisDecodedInstruction& instruction,
                         std::span<const ZydisDecodedOperand> visible, AssemblySyntax syntax) {
  const std::string_view name = ZydisMnemonicGetString(instruction.mnemonic);
  // Prefixes such as "lock" come first.
  const size_t start = (' ' + text).find(' ' + std::string(name));
  if (start == std::string::npos) return text;
  const size_t end = std::min(text.find(' ', start), text.size());
  const std::string suffix = text.substr(start + name.size(), end - start - name.size());
  std::string mnemonic = text.substr(start, end - start);
  if (syntax == AssemblySyntax::att) {
    mnemonic = att_mnemonic(name, suffix, visible);
    const bool is_indirect = (name == "call" || name == "jmp") && !visible.empty() &&
                             visible[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (is_indirect && end + 1 < text.size() && text[end + 1] != '*') text.insert(end + 1, "*");
    if (name == "nop" && visible.size() == 2) {  // its register means nothing
      text.erase(end, text.find(' ', end + 1) - end);
      mnemonic = std::string(name) + size_letter(visible[0]);
    }
  }
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    if (!name.starts_with(stem)) continue;
    mnemonic =
        std::string(stem) + std::string(respelled(condition_names, name.substr(stem.size())));
  }
  return text.replace(start, end - start, mnemonic);
}

}  // namespace proflens
