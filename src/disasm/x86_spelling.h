#pragma once

#include <Zydis/Zydis.h>

#include <span>
#include <string>

#include "disasm/disassembler.h"

namespace proflens {

// Zydis's text for an instruction, with the mnemonic that compilers and objdump use.
std::string gnu_spelling(std::string text, const ZydisDecodedInstruction& instruction,
                         std::span<const ZydisDecodedOperand> visible, AssemblySyntax syntax);

}  // namespace proflens
