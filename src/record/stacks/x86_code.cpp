#include "record/stacks/x86_code.h"

namespace proflens {

// push %rbp;  mov %rsp, %rbp;  push ...;  sub $SIZE, %rsp
uint64_t frame_pointer_distance(const UnwindRule& rule, std::string_view prologue) {
  int64_t pushed = 0;
  for (unsigned index = 0; index < rule.saved_count; ++index) {
    pushed = std::max<int64_t>(pushed, (-8 * rule.saved[index].words) - 16);
  }
  const size_t short_form = prologue.find("\x48\x83\xec");
  const size_t long_form = prologue.find("\x48\x81\xec");
  if (short_form < long_form && short_form + 4 <= prologue.size()) {
    return pushed + load<uint8_t>(&prologue[short_form + 3]);
  }
  if (long_form < short_form && long_form + 7 <= prologue.size()) {
    return pushed + load<uint32_t>(&prologue[long_form + 3]);
  }
  // Clang makes room for one word by pushing any register. Calls are made at multiples of 16.
  return pushed + (pushed % 16);
}

std::optional<uint64_t> x86_call_target(const ElfFile& file, uint64_t return_address) {
  const std::string_view call = file.bytes_at(return_address - 5, 5);
  if (call.size() < 5 || call[0] != '\xe8') return std::nullopt;
  return return_address + static_cast<int32_t>(load<uint32_t>(&call[1]));
}

// Every kind of jump ends in its distance, of four bytes or of one.
bool x86_jumps_to(const ElfFile& file, const Symbol& function, uint64_t target) {
  const std::string_view code = file.bytes_at(function.start, function.end - function.start);
  for (size_t end = 2; end <= code.size(); ++end) {
    const auto distance = static_cast<int64_t>(target - function.start - end);
    if (code[end - 2] == '\xeb' && static_cast<int8_t>(code[end - 1]) == distance) return true;
    if (end >= 5 && code[end - 5] != '\xe8' &&
        static_cast<int32_t>(load<uint32_t>(&code[end - 4])) == distance)
      return true;
  }
  return false;
}

}  // namespace proflens
