#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "debug_files/debug_file_finder.h"
#include "dwarf/dwarf_handle.h"
#include "dwarf/scope_finder.h"
#include "model/module.h"

namespace proflens {

// The part of a compile unit that -gsplit-dwarf moved out of the binary.
struct SplitUnit {
  DwarfHandle handle;
  Dwarf_Die die;
  SplitBase base;
};

// The .dwo and .dwp files of one binary. Thread-safe.
class SplitDwarf {
 public:
  SplitDwarf(const Module& module, const DebugSections& main, const DebugFileFinder& debug_files)
      : module_(module), main_(main), debug_files_(debug_files) {}

  // Nothing if no file has the unit. What it points to lives as long as this object.
  std::optional<SplitUnit> open(Dwarf_Die& skeleton, uint64_t id);

 private:
  const DebugSections* package();
  const DebugSections& keep(const std::shared_ptr<const ElfFile>& file);
  std::optional<SplitUnit> join(Dwarf_Die& skeleton, uint64_t id, UnitSections sections) const;

  const Module& module_;
  const DebugSections& main_;
  const DebugFileFinder& debug_files_;
  std::once_flag package_sought_;
  const DebugSections* package_ = nullptr;
  std::mutex mutex_;
  std::map<const ElfFile*, DebugSections> files_;
};

// The name of a skeleton's .dwo file.
std::string_view split_file_name(Dwarf_Die& skeleton);

}  // namespace proflens
