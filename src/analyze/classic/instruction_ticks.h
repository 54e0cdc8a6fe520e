#pragma once

#include <memory>
#include <string>
#include <vector>

#include "binary/disassembler.h"
#include "binary/histogram.h"

namespace proflens {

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
