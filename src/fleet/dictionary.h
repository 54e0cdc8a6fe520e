// Between a Profile's stacks, locations, functions and contexts, and their stored tables.
#pragma once

#include <array>
#include <span>

#include "fleet/schema.h"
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
DictionaryTables encode_dictionary(const Profile& tables, SampleTable& samples);
Profile decode_dictionary(const DictionaryTables& tables);

// Both throw an Error that names the column or table.
void require_ids(std::string_view column, std::span<const int32_t> ids, size_t count);
void require_numbered(std::string_view table, std::span<const int32_t> ids);

}  // namespace proflens
