#include "read/perf/memory_mappings.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::string_view kernel_map_name = "[kernel.kallsyms]";

uint64_t end_of_range(uint64_t start, uint64_t length) {
  return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

// "a/b/snd-hda.ko.xz" is "[snd_hda]".
std::string kernel_module_name(std::string_view path) {
  std::string name(base_name(path));
  if (name.starts_with('[')) return name;
  for (const std::string_view suffix : {".ko", ".ko.gz", ".ko.xz", ".ko.zst"}) {
    if (name.ends_with(suffix)) name = '[' + name.substr(0, name.size() - suffix.size()) + ']';
  }
  std::ranges::replace(name, '-', '_');
  return name;
}

bool is_same_file(const std::string& left, const std::string& right) {
  std::error_code ignored;
  return std::filesystem::equivalent(left, right, ignored);
}

bool recorded_elsewhere(const PerfHeader& header) {
  utsname here{};
  uname(&here);
  const std::string_view host = header.feature_text(Feature::host_name);
  const std::string_view release = header.feature_text(Feature::os_release);
  return (!host.empty() && host != here.nodename) || (!release.empty() && release != here.release);
}

}  // namespace

MapRecord::MapRecord(const Record& record, Cursor body)
    : pid(static_cast<int32_t>(body.u32())),
      tid(static_cast<int32_t>(body.u32())),
      start(body.u64()),
      end(end_of_range(start, body.u64())),
      file_offset(body.u64()) {
  constexpr int is_data = 13;
  constexpr int has_build_id = 14;
  constexpr uint32_t protection_execute = 4;
  constexpr uint32_t flag_shared = 1;
  constexpr uint32_t flag_huge_pages = 0x40000;
  if (record.type == RecordType::mmap2) {
    if (record.misc_bit(has_build_id)) {
      const std::string_view field = body.take(24);
      build_id = to_hex(field.substr(4, static_cast<uint8_t>(field[0])));
    } else {
      identity = {body.u32(), body.u32(), body.u64(), body.u64()};
    }
    executable = (body.u32() & protection_execute) != 0;
    const uint32_t flags = body.u32();
    huge_pages = (flags & flag_huge_pages) != 0;
    shared = (flags & flag_shared) != 0;
  } else {
    executable = !record.misc_bit(is_data);
  }
  path = body.padded_string(body.remaining());
}

// A JIT may map memory twice, to write at one address and to run at the other, as .NET does. A
// program that is run from a memfd is mapped privately.
bool MapRecord::is_jit_in_memfd() const {
  return path.starts_with("/memfd:") && executable && build_id.empty() &&
         (shared || path.starts_with("/memfd:doublemapper"));
}

bool MapRecord::has_no_file() const {
  return huge_pages || path == "//anon" || path == "[heap]" || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("[stack") ||
         path.starts_with("/SYSV");
}

const MemoryMapping* MemoryMappings::user_region(const MapRecord& map, uint64_t time) {
  if (map.has_no_file() || map.is_jit_in_memfd()) {
    if (!map.executable) {
      return region({.path = std::string(map.path),
                     .name = std::string(base_name(map.path)),
                     .kind = ModuleKind::anonymous},
                    {.end = UINT64_MAX, .absolute = true});
    }
    return jit_region(perf_map_path(map.pid), map, time);
  }
  if (map.path == "[vdso]") return vdso_region(map);
  Module module{.path = std::string(map.path),
                .name = std::string(base_name(map.path)),
                .build_id = recorded_build_id(map),
                .kind = map.path.starts_with('[') ? ModuleKind::anonymous : ModuleKind::user};
  if (const LiveProcess* live = live_process(map, time)) {
    if (!live->root.empty() && !is_same_file(live->root + module.path, module.path))
      module.origin.root = live->root;
    if (without_deleted_mark(map.path) != map.path && map.executable)
      module.origin.mapped_file = live->file_mapped_at(map.start, map.path);
  }
  module.was_replaced = module.build_id.empty() && is_replaced(map, module.origin.root, time);
  return region(std::move(module),
                {.start = map.start, .end = map.end, .file_offset = map.file_offset});
}

const MemoryMapping* MemoryMappings::widened(const MemoryMapping& text, uint64_t start,
                                             uint64_t end) {
  Mapping mapping = text.mapping;
  const uint64_t before = mapping.start - std::min(start, mapping.start);
  mapping.start -= before;
  mapping.file_offset -= before;
  mapping.end = std::max(mapping.end, end);
  return region(*text.module, mapping);
}

const LiveProcess* MemoryMappings::live_process(const MapRecord& map, uint64_t time) {
  const LiveProcess* live =
      live_processes_.find(map.pid, std::min(header_.finished_ns, latest_date_of(time)), map.start);
  return live != nullptr && !recorded_elsewhere(header_) ? live : nullptr;
}

bool MemoryMappings::is_replaced(const MapRecord& map, const std::string& root, uint64_t time) {
  const FileIdentity& file = map.identity;
  const std::hash<std::string_view> hash;
  const auto [known, is_new] = is_replaced_.try_emplace(
      {hash(map.path) + (root.empty() ? 0 : hash(root)), file.inode, file.generation});
  if (is_new && file.inode != 0 && !recorded_elsewhere(header_)) {
    known->second = was_replaced(root + std::string(map.path), file,
                                 std::min(header_.finished_ns, latest_date_of(time)));
  }
  return known->second;
}

const MemoryMapping* MemoryMappings::vdso_region(MapRecord map) {
  // A 64-bit kernel gives 32-bit programs another vdso under the same name.
  if (map.end <= UINT32_MAX && contains(header_.feature_text(Feature::architecture), "64")) {
    map.path = "[vdso32]";
  }
  // A pipe that does not name its kernel is from a perf of long ago, and so has another vdso.
  const bool is_foreign = header_.is_pipe && header_.feature_text(Feature::os_release).empty();
  return region({.path = std::string(map.path),
                 .name = std::string(map.path),
                 .build_id = recorded_build_id(map),
                 .kind = ModuleKind::vdso,
                 .from_other_host = is_foreign},
                {.start = map.start, .end = map.end});
}

const MemoryMapping* MemoryMappings::jit_region(std::string_view path, const MapRecord& map,
                                                uint64_t time) {
  Module module{.path = std::string(path),
                .name = fmt::format("[JIT] tid {}", map.pid),
                .kind = ModuleKind::jit,
                .jit_pid = map.pid};
  if (const LiveProcess* live = live_process(map, time)) {
    module.origin = {.root = live->root, .inner_pid = live->inner_pid};
  }
  return region(std::move(module), {.end = UINT64_MAX, .absolute = true});
}

ModuleOrigin MemoryMappings::kernel_origin() const {
  ModuleOrigin origin{.kernel_release = std::string(header_.feature_text(Feature::os_release))};
  if (!header_.folder.empty()) origin.kcore_dir = header_.folder + "/kcore_dir";
  if (kernel_ != nullptr) origin.kernel_build_id = kernel_->build_id;
  const auto recorded = header_.build_ids.find(kernel_map_name);
  if (recorded != header_.build_ids.end()) origin.kernel_build_id = recorded->second.build_id;
  return origin;
}

const MemoryMapping* MemoryMappings::kernel_region(const MapRecord& map) {
  if (map.path.starts_with(kernel_map_name.substr(0, kernel_map_name.size() - 1))) {
    return kernel_image_region(map);
  }
  if (!map.path.starts_with('/') && !map.path.starts_with('[')) return nullptr;
  Module module{.path = std::string(map.path),
                .name = kernel_module_name(map.path),
                .build_id = recorded_build_id(map),
                .kind = ModuleKind::kernel_module,
                .origin = kernel_origin()};
  if (kernel_ != nullptr) {
    module.anchor_symbol = kernel_->anchor_symbol;
    module.anchor_address = kernel_->anchor_address;
  }
  return region(std::move(module), {.start = map.start, .end = map.end});
}

const MemoryMapping* MemoryMappings::kernel_image_region(const MapRecord& map) {
  Module kernel{.path = std::string(kernel_map_name),
                .name = std::string(kernel_map_name),
                .build_id = map.build_id,
                .kind = ModuleKind::kernel,
                .anchor_symbol = std::string(map.path.substr(map.path.find(']') + 1)),
                .anchor_address = map.file_offset,
                .origin = kernel_origin()};
  for (const auto& [path, recorded] : header_.build_ids) {
    const bool is_module = path != kernel_map_name && kernel_module_name(path).starts_with('[');
    if (!recorded.in_kernel || is_module) continue;
    if (kernel.build_id.empty()) kernel.build_id = recorded.build_id;
    kernel.path = path;
    if (contains(path, "vmlinux")) kernel.name = "[kernel.vmlinux]";
  }
  const uint64_t end = map.start == 0 && map.end == 0 ? UINT64_MAX : map.end;
  const MemoryMapping* image =
      region(std::move(kernel),
             {.start = map.start, .end = end, .file_offset = map.file_offset, .absolute = true});
  kernel_ = &image->module->module;
  return image;
}

const MemoryMapping* MemoryMappings::stub_region(std::string_view name, uint64_t start,
                                                 uint64_t end) {
  return region(
      {.path = std::string(name), .name = std::string(name), .kind = ModuleKind::kernel_stub},
      {.start = start, .end = end, .absolute = true});
}

std::string MemoryMappings::recorded_build_id(const MapRecord& map) const {
  if (!map.build_id.empty()) return map.build_id;
  const auto found = header_.build_ids.find(map.path);
  return found == header_.build_ids.end() ? "" : found->second.build_id;
}

const MemoryMapping* MemoryMappings::region(Module module, Mapping mapping) {
  // Without a build id, one path in two containers is two files. So is one jitdump's name.
  std::string key = module.path + '\0' + module.build_id + static_cast<char>(module.kind) +
                    static_cast<char>(module.was_replaced);
  if (module.kind == ModuleKind::jit) {
    key += module.name;
  } else if (module.build_id.empty()) {
    key += module.origin.root;
  }
  const MappedModule*& known = module_index_[key];
  if (known == nullptr) {
    module.from_other_host |= recorded_elsewhere(header_);
    if (module.build_id.empty()) module.origin.recording_id = header_.recording_id();
    known = &modules_.emplace_back(std::move(module), id_at<ModuleId>(modules_.size() + 1));
  }
  return region(*known, mapping);
}

const MemoryMapping* MemoryMappings::region(const MappedModule& module, Mapping mapping) {
  mapping.module = module.id;
  const MemoryMapping*& known =
      region_index_[{index_of(mapping.module), mapping.start, mapping.end, mapping.file_offset}];
  if (known == nullptr) {
    MemoryMapping& added = regions_.emplace_back(
        MemoryMapping{id_at<MappingId>(regions_.size() + 1), mapping, &module});
    // Kernel symbols may come from a list of run-time addresses, which would not move with it.
    const uint64_t fixed_start = is_kernel(module.module.kind) ? mapping.start : 0;
    added.first_alike = first_alike_
                            .try_emplace({index_of(mapping.module), fixed_start,
                                          mapping.end - mapping.start, mapping.file_offset},
                                         &added)
                            .first->second;
    known = &added;
  }
  return known;
}

void MemoryMappings::copy_to(Profile& profile) const {
  for (const MappedModule& mapped : modules_) profile.modules.add(mapped.module);
  for (const MemoryMapping& mapped : regions_) profile.mappings.add(mapped.mapping);
}

}  // namespace proflens
