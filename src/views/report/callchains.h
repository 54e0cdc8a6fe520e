#pragma once

#include "query/frames.h"
#include "views/report/options.h"

namespace proflens {

// What the report needs of one frame, side by side.
struct ReportFrame {
  uint64_t address = 0;
  uint64_t offset = 0;                      // in its file
  FunctionId function = no_id<FunctionId>;  // none unless it has a symbol
  ModuleId module = unknown_module;
  LocationId location = no_id<LocationId>;
  CpuMode mode = CpuMode::unknown;
  bool inlined = false;

  bool resolved() const { return function != no_id<FunctionId>; }
};

// Each stack as the report sees it: cut to --max-stack, with inlined frames, and under -U without
// the frames that have no symbol.
class Callchains {
 public:
  Callchains(const Profile& profile, const ReportOptions& options);

  const IdVector<FrameId, ReportFrame>& frames() const { return frames_; }
  const FrameView& view() const { return view_; }
  // The sampled function.
  FrameId leaf(RowId row) const {
    const Stack stack = profile_.stack_of(row);
    return stack.empty() ? view_.missing() : FrameView::outermost(stack[0]);
  }
  // In the order that it is shown.
  Callchain chain(RowId row) const {
    if (!options_.has_callers[profile_.context_of(row).event]) return {};
    return chains_[profile_.rows[row].stack];
  }
  // Whether some chain does not begin at its sampled address.
  bool any_begins_elsewhere() const { return any_begins_elsewhere_; }
  size_t mean_length() const { return total_length_ / std::max<size_t>(chains_.size(), 1); }

 private:
  void add_frames();
  Stack cut(Stack stack, bool keep_callers) const;
  Callchain rebuild(Stack stack, std::vector<FrameId>& buffer);

  const Profile& profile_;
  const ReportOptions& options_;
  FrameView view_;
  IdVector<FrameId, ReportFrame> frames_;
  IdVector<StackId, Callchain> chains_;
  Arena memory_;
  bool any_begins_elsewhere_ = false;
  size_t total_length_ = 0;
};

}  // namespace proflens
