#include "analyze/symbol_offsets.h"

#include "binary/binary.h"

namespace proflens {

IdVector<LocationId, uint64_t> symbol_offsets(const Profile& profile, BinaryStore& binaries) {
  IdVector<LocationId, uint64_t> offsets(profile.locations.size());
  IdVector<ModuleId, const Binary*> binary_of(profile.modules.size());
  for (const LocationId id : profile.locations.ids()) {
    if (profile.frames_of(id).empty()) continue;
    const Function& function = profile.functions[profile.frames_of(id).back().function];
    if (function.end == 0) continue;
    const Mapping& mapping = profile.mapping_of(id);
    const Module& module = profile.modules[mapping.module];
    const Binary*& binary = binary_of[mapping.module];
    if (binary == nullptr) binary = &binaries.open(module);
    const uint64_t start = module.kind == ModuleKind::kernel_stub ? mapping.start : function.start;
    const uint64_t address = profile.locations[id].address;
    const auto linked =
        module.kind == ModuleKind::kernel_stub ? address : binary->link_address(mapping, address);
    if (linked && *linked >= start) offsets[id] = *linked - start;
  }
  return offsets;
}

}  // namespace proflens
