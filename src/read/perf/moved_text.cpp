#include "read/perf/moved_text.h"

#include <algorithm>

#include "model/frame_kind.h"
#include "read/perf/jit_generations.h"

namespace proflens {
namespace {

constexpr uint64_t text_page_bytes = uint64_t{2} << 20;

bool is_file_text(const MemoryMapping* region) {
  if (region == nullptr) return false;
  const Module& module = region->module->module;
  return module.kind == ModuleKind::user && !names_jit_dump(module.path) &&
         !module.path.starts_with("/memfd:");
}

bool is_whole_huge_pages(const MapRecord& map) {
  return map.start % text_page_bytes == 0 && map.end % text_page_bytes == 0;
}

bool is_copy_within(const MapRecord& map, const MemoryMapping& text) {
  const Mapping& file = text.mapping;
  if (map.start == file.start && map.end == file.end) return true;
  // A program is never unloaded.
  const bool is_program = kind_of_code_in(text.module->module) == FrameKind::program;
  // It may round outwards, as far as the file has bytes.
  const uint64_t slack = is_program || map.huge_pages ? text_page_bytes : 1;
  return (is_program || is_whole_huge_pages(map)) &&
         map.start + std::min(slack - 1, file.file_offset) >= file.start &&
         map.end < file.end + slack;
}

}  // namespace

bool may_hold_moved_text(const MapRecord& map) {
  return map.huge_pages || map.path == "//anon" || map.path.starts_with("/anon_hugepage") ||
         map.path.starts_with("/dev/zero");
}

const MemoryMapping* text_moved_to(const MapRecord& anonymous, const AddressSpace& space) {
  if (!may_hold_moved_text(anonymous)) return nullptr;
  for (const uint64_t address : {anonymous.start + ((anonymous.end - anonymous.start) / 2),
                                 anonymous.start, anonymous.end - 1}) {
    const MemoryMapping* text = space.find(address);
    if (is_file_text(text) && is_copy_within(anonymous, *text)) return text;
  }
  // What follows a file's text is otherwise more of that file.
  const MemoryMapping* before = space.find(anonymous.start - 1);
  const bool follows_text = is_file_text(before) && before->mapping.end == anonymous.start;
  return follows_text && anonymous.executable && is_whole_huge_pages(anonymous) ? before : nullptr;
}

bool continues_moved_text(const MemoryMapping& text, const MapRecord& anonymous) {
  return is_file_text(&text) && is_whole_huge_pages(anonymous) &&
         anonymous.end == text.mapping.start &&
         text.mapping.file_offset >= anonymous.end - anonymous.start;
}

}  // namespace proflens
