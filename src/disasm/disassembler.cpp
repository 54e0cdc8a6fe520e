// Zydis decodes x86, since Capstone 4 lacks much of AVX-512. Capstone decodes ARM and AArch64.
#include "disasm/disassembler.h"

#include <Zydis/Zydis.h>
#include <capstone/capstone.h>
#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "base/error.h"
#include "base/option.h"
#include "disasm/x86_spelling.h"

namespace proflens {
namespace {

Instruction raw_instruction(std::string_view code, uint64_t address, size_t unit,
                            std::endian order) {
  if (unit == 1 || code.size() < unit) {
    return {address, 1, Flow::next, false,
            fmt::format(".byte {:#04x}", load<uint8_t>(code.data()))};
  }
  const std::string text = unit == 2
                               ? fmt::format(".inst.n {:#06x}", load<uint16_t>(code.data(), order))
                               : fmt::format(".inst {:#010x}", load<uint32_t>(code.data(), order));
  return {address, static_cast<uint32_t>(unit), Flow::next, false, text};
}

class X86Decoder {
 public:
  explicit X86Decoder(const InstructionSet& set) : syntax_(set.syntax) {
    const bool wide = set.machine == EM_X86_64;
    ZydisDecoderInit(&decoder_, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisFormatterInit(&formatter_, set.syntax == AssemblySyntax::att
                                        ? ZYDIS_FORMATTER_STYLE_ATT
                                        : ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
    for (const auto padding :
         {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE,
          ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
      ZydisFormatterSetProperty(&formatter_, padding, ZYDIS_PADDING_DISABLED);
    }
  }

  Instruction decode(std::string_view code, uint64_t address) const {
    // Assemblers and objdump take FWAIT and the x87 instruction after it as one.
    const bool waits =
        code.size() > 1 && code[0] == '\x9b' && (load<uint8_t>(&code[1]) & 0xf8) == 0xd8;
    if (waits) {
      Instruction joined = decode(code.substr(1), address + 1);
      if (joined.decoded) {
        joined.address = address;
        ++joined.size;
        joined.text =
            joined.text.starts_with("fn") ? joined.text.erase(1, 1) : "fwait; " + joined.text;
        return joined;
      }
    }
    ZydisDecodedInstruction decoded;
    std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
    std::array<char, 256> text;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder_, code.data(), code.size(), &decoded,
                                             operands.data())) ||
        !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter_, &decoded, operands.data(),
                                                      decoded.operand_count_visible, text.data(),
                                                      text.size(), address, nullptr))) {
      return raw_instruction(code, address, 1, std::endian::little);
    }
    Instruction result{
        address, decoded.length, flow_of(decoded), true,
        gnu_spelling(text.data(), decoded, std::span(operands).first(decoded.operand_count_visible),
                     syntax_)};
    for (size_t index = 0; index < decoded.operand_count_visible; ++index) {
      const ZydisDecodedOperand& operand = operands[index];
      ZyanU64 absolute = 0;
      if (!ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded, &operand, address, &absolute))) continue;
      if (operand.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.target = absolute;
      } else if (operand.mem.base == ZYDIS_REGISTER_RIP) {
        result.reference = absolute;
      }
    }
    return result;
  }

 private:
  static Flow flow_of(const ZydisDecodedInstruction& decoded) {
    switch (decoded.meta.category) {
      case ZYDIS_CATEGORY_CALL: return Flow::call;
      case ZYDIS_CATEGORY_COND_BR: return Flow::conditional_jump;
      case ZYDIS_CATEGORY_UNCOND_BR: return Flow::jump;
      case ZYDIS_CATEGORY_RET: return Flow::exit;
      default: return Flow::next;
    }
  }

  AssemblySyntax syntax_;
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

class ArmDecoder {
 public:
  explicit ArmDecoder(const InstructionSet& set)
      : wide_(set.machine == EM_AARCH64),
        thumb_(!wide_ && set.thumb),
        order_(wide_ ? std::endian::little : set.byte_order) {
    const unsigned mode = (thumb_ ? CS_MODE_THUMB : CS_MODE_ARM) |
                          (order_ == std::endian::big ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN);
    if (cs_open(wide_ ? CS_ARCH_ARM64 : CS_ARCH_ARM, static_cast<cs_mode>(mode), &handle_) !=
        CS_ERR_OK) {
      throw Error(fmt::format("this build of Capstone cannot decode ARM code; use {} PROGRAM",
                              Option::objdump));
    }
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    decoded_ = cs_malloc(handle_);
  }
  ArmDecoder(const ArmDecoder&) = delete;
  ArmDecoder& operator=(const ArmDecoder&) = delete;
  ~ArmDecoder() {
    cs_free(decoded_, 1);
    cs_close(&handle_);
  }

  Instruction decode(std::string_view code, uint64_t address) const {
    const auto* bytes = reinterpret_cast<const uint8_t*>(code.data());
    size_t size = code.size();
    uint64_t next = address;
    if (!cs_disasm_iter(handle_, &bytes, &size, &next, decoded_)) {
      // A Thumb instruction's first half tells whether it has a second.
      const bool narrow = thumb_ && size >= 2 && load<uint16_t>(code.data(), order_) < 0xe800;
      return raw_instruction(code, address, narrow ? 2 : 4, order_);
    }
    Instruction result{address, decoded_->size, Flow::next, true, decoded_->mnemonic};
    if (decoded_->op_str[0] != '\0') result.text += fmt::format(" {}", decoded_->op_str);
    wide_ ? describe_aarch64(result) : describe_arm(result);
    if (result.target) result.text.erase(std::min(result.text.rfind('#'), result.text.size()), 1);
    return result;
  }

 private:
  void describe_aarch64(Instruction& result) const {
    const cs_arm64& detail = decoded_->detail->arm64;
    switch (decoded_->id) {
      case ARM64_INS_BL:
      case ARM64_INS_BLR: result.flow = Flow::call; break;
      case ARM64_INS_B:
      case ARM64_INS_BR:
        result.flow = detail.cc == ARM64_CC_INVALID ? Flow::jump : Flow::conditional_jump;
        break;
      case ARM64_INS_CBZ:
      case ARM64_INS_CBNZ:
      case ARM64_INS_TBZ:
      case ARM64_INS_TBNZ: result.flow = Flow::conditional_jump; break;
      case ARM64_INS_RET: result.flow = Flow::exit; return;
      default: return;
    }
    if (detail.op_count > 0 && detail.operands[detail.op_count - 1].type == ARM64_OP_IMM) {
      result.target = detail.operands[detail.op_count - 1].imm;
    }
  }

  void describe_arm(Instruction& result) const {
    const cs_arm& detail = decoded_->detail->arm;
    switch (decoded_->id) {
      case ARM_INS_BL:
      case ARM_INS_BLX: result.flow = Flow::call; break;
      case ARM_INS_B:
      case ARM_INS_BX:
        result.flow = detail.cc == ARM_CC_AL ? Flow::jump : Flow::conditional_jump;
        break;
      case ARM_INS_CBZ:
      case ARM_INS_CBNZ: result.flow = Flow::conditional_jump; break;
      default: return;
    }
    if (result.text == "bx lr") result.flow = Flow::exit;
    if (detail.op_count > 0 && detail.operands[detail.op_count - 1].type == ARM_OP_IMM) {
      result.target = static_cast<uint32_t>(detail.operands[detail.op_count - 1].imm);
    }
  }

  bool wide_;
  bool thumb_;
  std::endian order_;
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

template <class Decoder>
std::vector<Instruction> decode_all(const Decoder& decoder, std::string_view code,
                                    uint64_t address) {
  std::vector<Instruction> instructions;
  for (size_t at = 0; at < code.size(); at += instructions.back().size) {
    instructions.push_back(decoder.decode(code.substr(at), address + at));
  }
  return instructions;
}

}  // namespace

bool can_disassemble(uint16_t machine) {
  return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64 || machine == EM_ARM;
}

std::vector<Instruction> disassemble(std::string_view code, uint64_t address,
                                     const InstructionSet& set) {
  if (!can_disassemble(set.machine)) {
    throw Error(fmt::format("no built-in disassembler for ELF machine {}", set.machine));
  }
  if (set.machine == EM_X86_64 || set.machine == EM_386) {
    return decode_all(X86Decoder(set), code, address);
  }
  return decode_all(ArmDecoder(set), code, address);
}

}  // namespace proflens
