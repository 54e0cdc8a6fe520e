#pragma once

#include "base/hash.h"
#include "elf/symbol_table.h"
#include "read/perf/process_tracker.h"
#include "symbolize/binary_store.h"

namespace proflens {

struct FoundData {
  const Symbol* symbol = nullptr;
  uint64_t offset = 0;  // from its start
  ModuleId module = unknown_module;
};

// Finds the variables at data addresses. One for each worker.
class DataSymbols {
 public:
  explicit DataSymbols(BinaryStore& binaries) : binaries_(binaries) {}

  FoundData find(const TaskState& state, uint64_t address);

 private:
  const Binary& open(const MemoryMapping& region);
  FoundData find_in(const MemoryMapping& first, uint64_t address);

  BinaryStore& binaries_;
  HashMap<ModuleId, const Binary*> opened_;
};

}  // namespace proflens
