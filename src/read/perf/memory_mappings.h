#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "perf_data/file_identity.h"
#include "perf_data/header.h"
#include "perf_data/live_process.h"
#include "read/perf/address_space.h"

namespace proflens {

// An MMAP or MMAP2 record.
struct MapRecord {
  MapRecord(const Record& record, Cursor body);

  int32_t pid;
  int32_t tid;
  uint64_t start;
  uint64_t end;
  uint64_t file_offset;
  std::string build_id;
  FileIdentity identity;
  bool executable = true;
  bool huge_pages = false;
  bool shared = false;
  std::string_view path;

  bool has_no_file() const;
  bool is_jit_in_memfd() const;
};

// The modules and mappings of a recording, each once, named as perf names them.
class MemoryMappings {
 public:
  explicit MemoryMappings(const PerfHeader& header) : header_(header) {}

  const MemoryMapping* user_region(const MapRecord& map, uint64_t time);
  const MemoryMapping* jit_dump_region(const MapRecord& map, uint64_t time) {
    return jit_region(map.path, map, time);
  }
  // The same part of a file at the same addresses, but reaching over [start, end) too.
  const MemoryMapping* widened(const MemoryMapping& text, uint64_t start, uint64_t end);
  // Null for a kernel-mode mapping that is neither the kernel nor a module.
  const MemoryMapping* kernel_region(const MapRecord& map);
  const MemoryMapping* stub_region(std::string_view name, uint64_t start, uint64_t end);

  // The profile must have only the unknown module and mapping, so that ids carry over.
  void copy_to(Profile& profile) const;

 private:
  const MemoryMapping* region(Module module, Mapping mapping);
  const MemoryMapping* jit_region(std::string_view path, const MapRecord& map, uint64_t time);
  const MemoryMapping* vdso_region(MapRecord map);
  const MemoryMapping* kernel_image_region(const MapRecord& map);
  std::string recorded_build_id(const MapRecord& map) const;
  bool is_replaced(const MapRecord& map, const std::string& root, uint64_t time);
  const LiveProcess* live_process(const MapRecord& map, uint64_t time);
  ModuleOrigin kernel_origin() const;
  const MemoryMapping* region(const MappedModule& module, Mapping mapping);

  const PerfHeader& header_;
  LiveProcesses live_processes_;
  const Module* kernel_ = nullptr;
  std::deque<MappedModule> modules_;
  std::deque<MemoryMapping> regions_;
  HashMap<std::string, const MappedModule*> module_index_;
  HashMap<std::array<uint64_t, 3>, bool> is_replaced_;
  HashMap<std::array<uint64_t, 4>, const MemoryMapping*> region_index_;
  HashMap<std::array<uint64_t, 4>, const MemoryMapping*> first_alike_;
};

}  // namespace proflens
