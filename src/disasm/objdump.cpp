#include <elf.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "disasm/disassembler.h"
#include "io/file.h"
#include "io/process.h"

namespace proflens {
namespace {

// "ADDRESS: TEXT", where the text may end in "TARGET <name>".
std::optional<Instruction> parse_objdump_line(std::string_view line) {
  const size_t colon = line.find(':');
  const auto address = parse_integer<uint64_t>(trim(line.substr(0, colon)), 16);
  if (!address || colon == std::string_view::npos) return std::nullopt;
  Instruction instruction{.address = *address};
  std::string_view rest = trim(line.substr(colon + 1));
  if (const size_t name = rest.rfind(" <"); name != std::string_view::npos && rest.ends_with('>')) {
    const size_t number = rest.find_last_of(" \t,", name - 1) + 1;
    const auto target = parse_integer<uint64_t>(rest.substr(number, name - number), 16);
    const bool in_comment = trim(rest.substr(0, number)).ends_with('#');
    (in_comment ? instruction.reference : instruction.target) = target;
    if (target) rest = rest.substr(0, in_comment ? rest.rfind('#', number) : name);
  }
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    instruction.text += fmt::format("{}{}", instruction.text.empty() ? "" : " ", word);
  }
  return instruction.text.empty() ? std::nullopt : std::optional(instruction);
}

}  // namespace

std::vector<Instruction> objdump_instructions(const std::string& objdump, const ElfFile& file,
                                              uint64_t start, uint64_t end, AssemblySyntax syntax) {
  std::vector<std::string> command{objdump,
                                   "-d",
                                   "-z",
                                   "--no-show-raw-insn",
                                   fmt::format("--start-address={:#x}", start),
                                   fmt::format("--stop-address={:#x}", end)};
  const bool is_x86 = file.machine() == EM_X86_64 || file.machine() == EM_386;
  if (is_x86 && syntax == AssemblySyntax::intel) command.emplace_back("-Mintel");
  if (const ElfSection* section = file.type() == ET_REL ? file.code_section_at(start) : nullptr) {
    command.push_back(fmt::format("--section={}", section->name));
    command.push_back(fmt::format("--adjust-vma={:#x}", section->address));
  }
  // A relative path must not pass for an option, or with @ for a file of options.
  std::optional<ScratchCopy> copy;
  command.push_back(!file.has_own_file()           ? copy.emplace(file.bytes()).path()
                    : file.path().starts_with('/') ? file.path()
                                                   : "./" + file.path());
  const std::string listing = output_of(command);

  std::vector<Instruction> instructions;
  for (const std::string_view line : split(listing, '\n')) {
    auto instruction = parse_objdump_line(line);
    const uint64_t lowest = instructions.empty() ? start : instructions.back().address + 1;
    if (!instruction || instruction->address < lowest || instruction->address >= end) continue;
    instructions.push_back(std::move(*instruction));
  }
  if (instructions.empty()) {
    throw Error::in_file(objdump, fmt::format("printed no instructions for {:#x} of {}", start,
                                              printable(file.path())));
  }
  for (size_t index = 0; index < instructions.size(); ++index) {
    const uint64_t next = index + 1 < instructions.size() ? instructions[index + 1].address : end;
    instructions[index].size = static_cast<uint32_t>(next - instructions[index].address);
  }
  return instructions;
}

}  // namespace proflens
