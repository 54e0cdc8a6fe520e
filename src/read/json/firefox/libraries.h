#pragma once

#include <optional>
#include <vector>

#include "elf/elf_file.h"
#include "model/profile_builder.h"
#include "read/json/json_document.h"
#include "symbolize/binary_store.h"

namespace proflens::firefox {

// A list of `libs`. Addresses in them count from the start of the image, which for a program that
// is not position-independent is not the address 0.
class Libraries {
 public:
  Libraries(std::optional<JsonValue> list, ProfileBuilder& builder, BinaryStore& binaries);

  size_t size() const { return libraries_.size(); }
  ModuleId module(size_t index) { return placed(index).module; }
  Location location(size_t index, uint64_t relative_address);
  // Gecko's addresses are those of run time.
  std::optional<Location> location_at(uint64_t address);

 private:
  struct Library {
    JsonValue json;
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;
    // Known from its first use.
    ModuleId module = no_id<ModuleId>;
    MappingId mapping{};
    uint64_t image_base = 0;
    const ElfFile* file = nullptr;
    bool in_kernel = false;
  };

  const Library& placed(size_t index);

  ProfileBuilder& builder_;
  BinaryStore& binaries_;
  std::vector<Library> libraries_;
};

}  // namespace proflens::firefox
