// Between a Profile's stacks, locations, functions and contexts, and their stored tables.
#pragma once

#include <array>
#include <span>

#include "fleet/parquet/schema.h"
#include "model/profile.h"

namespace proflens {

// Stored as words, so that the store does not depend on the order of these enums' values.
inline constexpr std::array<std::pair<CpuMode, std::string_view>, 6> stored_modes{
    {{CpuMode::unknown, "unknown"},
     {CpuMode::kernel, "kernel"},
     {CpuMode::user, "user"},
     {CpuMode::hypervisor, "hypervisor"},
     {CpuMode::guest_kernel, "guest_kernel"},
     {CpuMode::guest_user, "guest_user"}}};
inline constexpr std::array<std::pair<ModuleKind, std::string_view>, 8> stored_kinds{
    {{ModuleKind::unknown, "unknown"},
     {ModuleKind::user, "user"},
     {ModuleKind::vdso, "vdso"},
     {ModuleKind::jit, "jit"},
     {ModuleKind::anonymous, "anonymous"},
     {ModuleKind::kernel, "kernel"},
     {ModuleKind::kernel_module, "kernel_module"},
     {ModuleKind::kernel_stub, "kernel_stub"}}};

// Only what the samples refer to, with dense ids, which the samples then get.
DictionaryTables encode_dictionary(const Profile& tables, StoredSampleTable& samples);
// Checks every id, and makes the samples refer to the result's stacks.
Profile decode_dictionary(const DictionaryTables& tables, Detail detail,
                          StoredSampleTable& samples);

// Adds a location for each row of `table`, with nothing but the functions and files of its frames.
void decode_frames(std::string_view table, const Lists<int32_t>& functions,
                   const Lists<std::string>& files, Profile& to);
// `shared` is empty, or says for each row how many outer frames of the row before follow its own.
StackTable decode_stacks(const Lists<int32_t>& locations, std::span<const int32_t> shared = {});

// Most views are by function. For them a batch repeats its stacks without addresses and lines,
// which leaves far less to read: a location becomes a site, and a stack a path.
// Fills `paths`, `sites` and `stacks.path` from the other tables.
void derive_paths(DictionaryTables& tables);
// Gives the profile, which has its modules and functions, a location for each site and a stack for
// each path.
void decode_paths(const DictionaryTables& tables, Profile& to);

}  // namespace proflens
