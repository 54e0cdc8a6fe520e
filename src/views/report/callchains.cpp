#include "views/report/callchains.h"

namespace proflens {

Callchains::Callchains(const Profile& profile, const ReportOptions& options)
    : profile_(profile), options_(options) {
  add_steps();
  const auto any_location = [&](auto test) { return std::ranges::any_of(profile.locations, test); };
  const bool any_outside = any_location(&Location::outside_chain);
  const bool must_rebuild = options.resolved_only || any_location([](const Location& location) {
                              return location.unwound || location.frame_count > 1;
                            });
  std::vector<StepId> buffer;
  chains_.reserve(profile.stacks.size());
  for (const StackId id : profile.stacks.ids()) {
    Stack stack = profile.stacks[id];
    if (constexpr size_t look_ahead = 16;
        any_outside && index_of(id) + look_ahead < profile.stacks.size()) {
      __builtin_prefetch(profile.stacks[id_at<StackId>(index_of(id) + look_ahead)].data());
    }
    if (any_outside && !stack.empty() && profile.locations[stack[0]].outside_chain) {
      stack = stack.subspan(1);
      any_begins_elsewhere_ |= !stack.empty();
    }
    chains_.add(must_rebuild ? rebuild(stack, buffer) : cut(stack, options.graph.callers_first));
    total_length_ += chains_.back().size();
  }
}

void Callchains::add_steps() {
  const auto step_for = [&](LocationId id, uint32_t depth) {
    const Location& location = profile_.locations[id];
    const FunctionId function = profile_.frames[location.first_frame + depth].function;
    return Step{.address = location.address,
                .offset = profile_.mapping_of(id).offset_of(location.address),
                .function = profile_.functions[function].resolved ? function : no_id<FunctionId>,
                .module = profile_.functions[function].module,
                .location = id,
                .frame = location.first_frame + depth,
                .mode = location.mode,
                .inlined = depth + 1 < location.frame_count};
  };
  steps_.reserve(profile_.frames.size() + 1);
  for (const LocationId id : profile_.locations.ids()) {
    steps_.add(step_for(id, profile_.locations[id].frame_count - 1));
  }
  no_location_ = steps_.add({});
  first_inlined_.reserve(profile_.locations.size());
  for (const LocationId id : profile_.locations.ids()) {
    first_inlined_.add(id_at<StepId>(steps_.size()));
    for (uint32_t depth = 0; depth + 1 < profile_.locations[id].frame_count; ++depth) {
      steps_.add(step_for(id, depth));
    }
  }
}

Stack Callchains::cut(Stack stack, bool keep_callers) const {
  if (stack.size() <= options_.max_stack) return stack;
  return keep_callers ? stack.last(options_.max_stack) : stack.first(options_.max_stack);
}

Stack Callchains::rebuild(Stack stack, std::vector<StepId>& buffer) {
  // As in perf, the recorded and the unwound part each have the limit, and unwinding stops at it.
  const auto recorded = static_cast<size_t>(
      std::ranges::find_if(stack, [&](LocationId id) { return profile_.locations[id].unwound; }) -
      stack.begin());
  buffer.clear();
  for (const Stack part : {cut(stack.first(recorded), options_.graph.callers_first),
                           cut(stack.subspan(recorded), false)}) {
    for (const LocationId id : part) {
      if (options_.resolved_only && !steps_[id].resolved()) continue;
      for (uint32_t depth = 0; depth + 1 < profile_.locations[id].frame_count; ++depth) {
        buffer.push_back(id_at<StepId>(index_of(first_inlined_[id]) + depth));
      }
      buffer.push_back(id);
    }
  }
  return memory_.copy<StepId>(buffer);
}

}  // namespace proflens
