#pragma once

#include <memory>
#include <string>
#include <vector>

#include "disasm/disassembler.h"
#include "symbolize/binary.h"
#include "symbolize/histogram.h"

namespace proflens {

struct CountedFunction {
  std::string name;  // demangled
  uint64_t address = 0;
  Weight count = 0;
  std::string place;  // "path:line" of its first address, when asked for and known
};

// The functions that have a count, from most to least, and by address among equals.
std::vector<CountedFunction> rank_functions(const Histogram& histogram);

void add_source_places(std::vector<CountedFunction>& functions, const Binary& binary);

// Its text has a branch's target as objdump does: "ffffffff8017d8da <fget+0x4a>".
struct TickedInstruction : Instruction {
  Weight ticks = 0;
};

// Divides the ticks of a kernel's functions among their instructions.
class InstructionTicks {
 public:
  // `histogram` has kept its buckets, by rising address. Throws unless `image_path` is its kernel,
  // which may have been moved at boot.
  InstructionTicks(const Histogram& histogram, const std::string& image_path);

  // They cover the function, and their ticks add up to its own.
  std::vector<TickedInstruction> of_function(size_t function) const;

 private:
  const Histogram& histogram_;
  std::unique_ptr<ElfFile> image_;
  uint64_t relocation_ = 0;  // the map's addresses less the image's
};

}  // namespace proflens
