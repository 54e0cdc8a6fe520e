#pragma once

#include "model/profile.h"
#include "views/report/options.h"

namespace proflens {

// A location's outermost frame has the location's own id, so that most stacks serve as chains
// unchanged. Inlined frames are numbered after those.
using StepId = LocationId;

// One frame of one location.
struct Step {
  uint64_t address = 0;
  uint64_t offset = 0;                      // in its file
  FunctionId function = no_id<FunctionId>;  // none unless it has a symbol
  ModuleId module = unknown_module;
  LocationId location = no_id<LocationId>;
  uint32_t frame = 0;  // in Profile::frames
  CpuMode mode = CpuMode::unknown;
  bool inlined = false;

  bool resolved() const { return function != no_id<FunctionId>; }
};

// A call chain in the order that it is shown.
class Callchain {
 public:
  Callchain() = default;
  Callchain(Stack leaf_first, bool callers_first)
      : first_(callers_first && !leaf_first.empty() ? &leaf_first.back() : leaf_first.data()),
        size_(static_cast<uint32_t>(leaf_first.size())),
        stride_(callers_first ? -1 : 1) {}

  uint32_t size() const { return size_; }
  const StepId& operator[](size_t index) const {
    return first_[static_cast<ptrdiff_t>(index) * stride_];
  }
  // `start` must lie within the whole chain, of which this one may be a later part.
  Callchain part(ptrdiff_t start, uint32_t size) const {
    Callchain chain = *this;
    chain.first_ += start * stride_;
    chain.size_ = size;
    return chain;
  }

 private:
  const StepId* first_ = nullptr;
  uint32_t size_ = 0;
  int32_t stride_ = 1;
};

// Each stack as the report sees it: cut to --max-stack, with inlined frames, and under -U without
// the frames that have no symbol.
class Callchains {
 public:
  Callchains(const Profile& profile, const ReportOptions& options);

  const IdVector<StepId, Step>& steps() const { return steps_; }
  // The sampled function.
  StepId leaf(RowId row) const {
    const Stack stack = profile_.stack_of(row);
    return stack.empty() ? no_location_ : stack[0];
  }
  Callchain chain(RowId row) const {
    if (!options_.has_callers[profile_.context_of(row).event]) return {};
    return {chains_[profile_.rows[row].stack], options_.graph.callers_first};
  }
  // Whether some chain does not begin at its sampled address.
  bool any_begins_elsewhere() const { return any_begins_elsewhere_; }
  size_t mean_length() const { return total_length_ / std::max<size_t>(chains_.size(), 1); }

 private:
  void add_steps();
  Stack cut(Stack stack, bool keep_callers) const;
  Stack rebuild(Stack stack, std::vector<StepId>& buffer);

  const Profile& profile_;
  const ReportOptions& options_;
  IdVector<StepId, Step> steps_;
  IdVector<LocationId, StepId> first_inlined_;
  StepId no_location_{};
  IdVector<StackId, Stack> chains_;
  Arena memory_;
  bool any_begins_elsewhere_ = false;
  size_t total_length_ = 0;
};

}  // namespace proflens
