// Adding profiles up. The result depends only on the order of the inputs and not on how they are
// grouped, so runs of inputs can be merged in parallel and the results merged in turn.
#pragma once

#include <memory>

#include "model/flat_profile.h"
#include "model/profile.h"

namespace proflens {

// What each stack and context of an input is in the sum.
struct MergedIds {
  IdVector<StackId, StackId> stacks;
  IdVector<ContextId, ContextId> contexts;
};

// Keeps each distinct stack once, so its memory does not follow the number of inputs.
class ProfileMerger {
 public:
  ProfileMerger();
  ProfileMerger(ProfileMerger&& other) noexcept;
  ProfileMerger& operator=(ProfileMerger&& other) noexcept;
  ~ProfileMerger();

  // The chosen sample type must count the same thing as the first input's; of the other sample
  // types, those that all inputs have are kept. Where a module was loaded at another address than
  // before, its addresses are moved to the earlier place.
  void add(const Profile& profile);
  // In place of add(), for a caller that keeps weights and events itself.
  MergedIds add_tables(const Profile& profile);
  // After at least one add().
  Profile finish() &&;

 private:
  class Sum;
  std::unique_ptr<Sum> sum_;
};

// All but the comments.
void add_metadata(ProfileMetadata& sum, const ProfileMetadata& other);

// Entries with the same name, file, module, line and address are added.
void add_flat_profile(FlatProfile& sum, const FlatProfile& other);

}  // namespace proflens
