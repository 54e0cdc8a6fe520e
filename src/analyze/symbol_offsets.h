#pragma once

#include "binary/binary_store.h"
#include "model/profile.h"

namespace proflens {

// How far each location is from the start of its symbol; 0 where that is not known.
IdVector<LocationId, uint64_t> symbol_offsets(const Profile& profile, BinaryStore& binaries);

}  // namespace proflens
