#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/storage/profile_facts.h"
#include "fleet/storage/store.h"
#include "load/loader.h"

namespace proflens {

struct AddedFile {
  std::string path;
  StatedFacts facts;  // without a time, that is what the profile says, else its file's
};

struct AddRequest {
  std::vector<AddedFile> files;
  bool replaces = false;  // what the store has; facts that are not stated are then kept
  LoadOptions load;
};

struct AddOutcome {
  int64_t added = 0;
  int64_t already_present = 0;
  int64_t replaced = 0;
  int64_t rejected = 0;  // each has a warning
};

// Throws only when the store cannot be read or written.
AddOutcome add_profiles(Store& store, const AddRequest& request, Diagnostics& diagnostics);

}  // namespace proflens
