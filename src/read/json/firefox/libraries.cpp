#include "read/json/firefox/libraries.h"

#include <algorithm>

#include "base/text.h"
#include "read/named_module.h"
#include "symbolize/binary.h"

namespace proflens::firefox {
namespace {

// The first 16 bytes of a build id, written as a little-endian GUID.
std::string as_breakpad_id(std::string build_id) {
  build_id.resize(32, '0');
  std::string id;
  for (const size_t byte : {3, 2, 1, 0, 5, 4, 7, 6}) id += build_id.substr(2 * byte, 2);
  return id + build_id.substr(16);
}

Module module_of(JsonValue library) {
  const std::string_view name = text_member(library, "name");
  std::string_view path = text_member(library, "path");
  if (path.empty() || name.starts_with("[kernel")) path = name;
  Module module = module_at(path, lower_case(text_member(library, "codeId")));
  if (!name.empty() && module.kind == ModuleKind::user) module.name = name;
  const std::string breakpad_id = lower_case(text_member(library, "breakpadId").substr(0, 32));
  if (!module.build_id.empty() || module.kind != ModuleKind::user ||
      breakpad_id.find_first_not_of('0') == std::string::npos) {
    return module;
  }
  // A part of an id finds no file, but tells whether the one at the path is the same build.
  if (const auto file = ElfFile::open(module.path); file && !file->build_id().empty()) {
    module.from_other_host = as_breakpad_id(file->build_id()) != breakpad_id;
    if (!module.from_other_host) module.build_id = file->build_id();
  }
  return module;
}

}  // namespace

Libraries::Libraries(std::optional<JsonValue> list, ProfileBuilder& builder, BinaryStore& binaries)
    : builder_(builder), binaries_(binaries) {
  if (!list) return;
  for (const JsonValue json : *list) {
    const auto number = [&](std::string_view key) {
      uint64_t value = 0;
      return json[key].get(value) == simdjson::SUCCESS ? value : 0;
    };
    libraries_.push_back({json, number("start"), number("end"), number("offset")});
  }
}

const Libraries::Library& Libraries::placed(size_t index) {
  Library& library = libraries_[index];
  if (library.module != no_id<ModuleId>) return library;
  Module module = module_of(library.json);
  library.in_kernel = is_kernel(module.kind);
  if (module.kind == ModuleKind::kernel) {
    // Any base will do, as long as the symbol at the image's start is said to be there.
    module.anchor_symbol = "_text";
    module.anchor_address = library.image_base = 0xffff'ffff'8100'0000;
  } else if (module.kind == ModuleKind::user) {
    const BinaryFiles& files = binaries_.open(module).files();
    const ElfFile* file = library.file = files.program ? files.program.get() : files.debug.get();
    if (file != nullptr && !file->segments().empty())
      library.image_base = file->segments().front().address;
  }
  library.module = builder_.module(module);
  if (library.module != unknown_module) {
    library.mapping = builder_.mapping({.module = library.module, .absolute = true});
  }
  return library;
}

Location Libraries::location(size_t index, uint64_t relative_address) {
  const Library& library = placed(index);
  uint64_t address = library.image_base + relative_address;
  // Where code shares the file's first page, as lld has it in a small program, samply takes the
  // wrong segment for the mapped one, and so writes offsets in the file.
  if (library.file != nullptr && !library.file->is_code_at(address)) {
    const std::optional<uint64_t> meant = library.file->address_of_offset(relative_address);
    if (meant && library.file->is_code_at(*meant)) address = *meant;
  }
  return {.address = address,
          .mapping = library.mapping,
          .mode = library.in_kernel ? CpuMode::kernel : CpuMode::user};
}

std::optional<Location> Libraries::location_at(uint64_t address) {
  const auto holder = std::ranges::find_if(libraries_, [&](const Library& library) {
    return library.start <= address && address < library.end;
  });
  if (holder == libraries_.end()) return std::nullopt;
  return location(holder - libraries_.begin(), address - holder->start + holder->offset);
}

}  // namespace proflens::firefox
