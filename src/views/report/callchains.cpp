#include "views/report/callchains.h"

namespace proflens {

Callchains::Callchains(const Profile& profile, const ReportOptions& options)
    : profile_(profile), options_(options), view_(profile) {
  add_frames();
  const auto any_location = [&](auto test) { return std::ranges::any_of(profile.locations, test); };
  const bool any_outside = any_location(&Location::outside_chain);
  const bool must_rebuild =
      options.resolved_only || view_.has_inlined() || any_location(&Location::unwound);
  std::vector<FrameId> buffer;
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
    const Callchain chain =
        must_rebuild ? rebuild(stack, buffer) : Callchain(cut(stack, options.graph.callers_first));
    chains_.add(options.graph.callers_first ? chain.reversed() : chain);
    total_length_ += chains_.back().size();
  }
}

void Callchains::add_frames() {
  frames_.reserve(view_.size());
  for (const FrameId id : view_.ids()) {
    if (id == view_.missing()) {
      frames_.add({});
      continue;
    }
    const LocationId at = view_.location_of(id);
    const Location& location = profile_.locations[at];
    const FunctionId function = view_[id].function;
    frames_.add(
        {.address = location.address,
         .offset = profile_.mapping_of(at).offset_of(location.address),
         .function = profile_.functions[function].is_placeholder() ? no_id<FunctionId> : function,
         .module = profile_.functions[function].module,
         .location = at,
         .mode = location.mode,
         .inlined = view_.is_inlined(id)});
  }
}

Stack Callchains::cut(Stack stack, bool keep_callers) const {
  if (stack.size() <= options_.max_stack) return stack;
  return keep_callers ? stack.last(options_.max_stack) : stack.first(options_.max_stack);
}

Callchain Callchains::rebuild(Stack stack, std::vector<FrameId>& buffer) {
  // As in perf, the recorded and the unwound part each have the limit, and unwinding stops at it.
  const auto recorded = static_cast<size_t>(
      std::ranges::find_if(stack, [&](LocationId id) { return profile_.locations[id].unwound; }) -
      stack.begin());
  buffer.clear();
  for (const Stack part : {cut(stack.first(recorded), options_.graph.callers_first),
                           cut(stack.subspan(recorded), false)}) {
    for (const LocationId id : part) {
      if (options_.resolved_only && !frames_[FrameView::outermost(id)].resolved()) continue;
      view_.for_each(id, [&](FrameId frame) { buffer.push_back(frame); });
    }
  }
  return Callchain(memory_.copy<FrameId>(buffer));
}

}  // namespace proflens
