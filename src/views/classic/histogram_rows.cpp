#include "views/classic/histogram_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/option.h"
#include "dwarf/debug_info.h"
#include "elf/demangle.h"
#include "views/annotate/instruction_for.h"

namespace proflens {
namespace {

void name_branch_target(Instruction& instruction, const ProgramText& kernel) {
  const TextSymbol* callee = instruction.target ? kernel.function_at(*instruction.target) : nullptr;
  const size_t at = instruction.text.rfind("0x");
  if (callee == nullptr || at == std::string::npos) return;
  const uint64_t offset = *instruction.target - callee->start;
  instruction.text.resize(at);
  instruction.text += fmt::format("{:x} <{}{}>", *instruction.target, callee->name,
                                  offset == 0 ? "" : fmt::format("+{:#x}", offset));
}

}  // namespace

std::vector<CountedFunction> rank_functions(const Histogram& histogram) {
  std::vector<CountedFunction> functions;
  for (size_t index = 0; index < histogram.counts().size(); ++index) {
    const TextSymbol& symbol = histogram.text().symbols[index];
    const Weight count = histogram.counts()[index];
    if (count != 0) functions.push_back({demangle(symbol.name), symbol.start, count});
  }
  std::ranges::stable_sort(functions, std::greater{}, &CountedFunction::count);
  return functions;
}

void add_source_places(std::vector<CountedFunction>& functions, const Binary& binary) {
  if (binary.aout() == nullptr && binary.debug_info() == nullptr) return;
  std::vector<uint64_t> addresses;
  std::ranges::transform(functions, std::back_inserter(addresses), &CountedFunction::address);
  std::ranges::sort(addresses);
  const SourcePoints found =
      binary.aout() != nullptr
          ? binary.aout()->locate(addresses)
          : binary.debug_info()->locate(addresses, SourceDetail::scopes_and_lines, 1);
  for (CountedFunction& function : functions) {
    SourcePoint point =
        found.points[std::ranges::lower_bound(addresses, function.address) - addresses.begin()];
    // A function may begin with inlined code; its own line is that of the call.
    while (point.scope != nullptr && point.scope->caller != nullptr) {
      point = {point.scope->call_file, point.scope->call_line, point.scope->caller};
    }
    if (point.line != 0) function.place = fmt::format("{}:{}", point.file, point.line);
  }
}

InstructionTicks::InstructionTicks(const Histogram& histogram, const std::string& image_path)
    : histogram_(histogram), image_(ElfFile::open(image_path)) {
  if (!std::filesystem::exists(image_path)) {
    throw Error(fmt::format("failed to stat {}; name the kernel's image with {}", image_path,
                            Option::kernel_image));
  }
  if (!image_) throw Error::in_file(image_path, "not an ELF file; vmlinuz will not do");
  if (!can_disassemble(image_->machine())) {
    throw Error::in_file(image_path, "only x86, ARM and AArch64 code can be disassembled");
  }
  const ProgramText& kernel = histogram.text();
  relocation_ = kernel.relocation_from(*image_);
  const uint64_t size = kernel.symbols.back().end - kernel.base;
  const uint64_t start = kernel.base - relocation_;
  if (!image_->has_code() || image_->bytes_at(start, 1).empty() ||
      image_->bytes_at(start + size - 1, 1).empty()) {
    throw Error::in_file(
        image_path, fmt::format("does not fit {}: it has no code from {:x} to {:x}", kernel.path,
                                start, start + size));
  }
}

std::vector<TickedInstruction> InstructionTicks::of_function(size_t function) const {
  const TextSymbol& symbol = histogram_.text().symbols[function];
  const std::string_view code =
      image_->bytes_at(symbol.start - relocation_, symbol.end - symbol.start);
  if (code.size() != symbol.end - symbol.start) {
    throw Error::in_file(image_->path(), fmt::format("has no code for {}", symbol.name));
  }
  const InstructionSet set{.machine = image_->machine(), .byte_order = image_->byte_order()};
  std::vector<TickedInstruction> instructions;
  for (Instruction& instruction : disassemble(code, symbol.start, set)) {
    name_branch_target(instruction, histogram_.text());
    instructions.push_back({std::move(instruction)});
  }
  for (const Histogram::Share& share :
       std::ranges::equal_range(histogram_.shares(), function, {}, &Histogram::Share::function)) {
    const Bucket& bucket = share.bucket;
    instruction_for(instructions, bucket.address, bucket.width)->ticks += bucket.count;
  }
  return instructions;
}

}  // namespace proflens
