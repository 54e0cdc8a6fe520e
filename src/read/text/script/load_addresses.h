#pragma once

#include <optional>
#include <vector>

#include "base/hash.h"
#include "elf/symbol_table.h"
#include "read/text/script/script_line.h"
#include "symbolize/binary_store.h"

namespace proflens::script_text {

// The text does not say where a binary was loaded. Its addresses are those of run time, or in the
// chains of perf before 6.12 offsets in the file, and neither need be the binary's own.
class LoadAddresses {
 public:
  // A store of its own, since the loader may yet find that a file is not the recorded one.
  explicit LoadAddresses(const BinaryStore& binaries)
      : binaries_(binaries.searching(binaries.paths())) {}

  // Nothing if the address is the binary's own, or the frame and the binary do not tell.
  std::optional<Mapping> mapping_of(const FrameLine& frame, const Module& module, ModuleId id);

 private:
  // Loading moves a binary by whole pages.
  using ByOffsetInPage = HashMap<uint64_t, std::vector<const Symbol*>>;

  const Symbol* symbol_at(uint64_t start, std::string_view name, const Binary& binary, ModuleId id);

  BinaryStore binaries_;
  HashMap<ModuleId, ByOffsetInPage> symbols_;
  HashMap<std::array<uint64_t, 2>, const Symbol*> by_start_;
};

}  // namespace proflens::script_text
