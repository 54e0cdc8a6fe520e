#include "model/summarize.h"

#include <array>

#include "base/hash.h"

namespace proflens {
namespace {

SummaryEntry entry_for(const Profile& profile, LocationId location, const Frame& frame,
                       Granularity granularity, StringPool& strings) {
  const Function& function = profile.functions[frame.function];
  const Module& module = profile.modules[function.module];
  const auto copy = [&](StringId id) { return strings.intern(profile.strings[id]); };
  const StringId module_name =
      function.module == unknown_module ? StringId{} : strings.intern(module.name);
  const bool in_kernel = is_kernel(module.kind);
  if (granularity == Granularity::module) {
    return {.name = strings.intern(module.name), .module = module_name, .in_kernel = in_kernel};
  }
  const bool by_function = granularity == Granularity::function;
  const StringId file = copy(by_function || frame.file == StringId{} ? function.file : frame.file);
  if (granularity == Granularity::file) return {.name = file, .file = file};
  return {.name = copy(function.name),
          .file = file,
          .module = module_name,
          .line = by_function ? 0 : frame.line,
          .address = granularity == Granularity::address ? profile.locations[location].address : 0,
          .in_kernel = in_kernel};
}

// The entry of each of Profile::frames.
std::vector<EntryId> add_entries(const Profile& profile, Granularity granularity,
                                 Summary& summary) {
  std::vector<EntryId> entry_of_frame(profile.frames.size());
  HashMap<std::array<uint64_t, 5>, EntryId> known;
  for (const LocationId location : profile.locations.ids()) {
    size_t frame_index = profile.locations[location].first_frame;
    for (const Frame& frame : profile.frames_of(location)) {
      const SummaryEntry entry = entry_for(profile, location, frame, granularity, summary.strings);
      const auto [found, is_new] =
          known.try_emplace({index_of(entry.name), index_of(entry.file), index_of(entry.module),
                             entry.line, entry.address});
      if (is_new) found->second = summary.entries.add(entry);
      entry_of_frame[frame_index++] = found->second;
    }
  }
  return entry_of_frame;
}

class CallCounter {
 public:
  explicit CallCounter(Summary& summary) : calls_(summary.calls) {}

  void add(EntryId caller, EntryId callee, StackId stack, Weight weight) {
    const auto [found, is_new] = seen_.try_emplace({caller, callee}, Seen{calls_.size()});
    if (is_new) calls_.push_back({caller, callee});
    if (std::exchange(found->second.in_stack, stack) == stack) return;
    add_weight(calls_[found->second.call].weight, weight);
  }

 private:
  struct Seen {
    size_t call;
    StackId in_stack = no_id<StackId>;
  };
  std::vector<SummaryCall>& calls_;
  HashMap<std::array<EntryId, 2>, Seen> seen_;
};

}  // namespace

Summary summarize(const Profile& profile, Granularity granularity, bool with_calls) {
  Summary summary{.file = profile.origin.file,
                  .format = profile.origin.format,
                  .measure = profile.measures[profile.measure],
                  .total = profile.total(profile.measure),
                  .has_self = true,
                  .has_inclusive = true,
                  .has_calls = with_calls};
  const std::vector<EntryId> entry_of_frame = add_entries(profile, granularity, summary);

  IdVector<StackId, Weight> stack_weights(profile.stacks.size());
  for (const RowId row : profile.rows.ids()) {
    add_weight(stack_weights[profile.rows[row].stack], profile.weight_of(row));
  }
  IdVector<EntryId, StackId> counted_in(summary.entries.size(), no_id<StackId>);
  CallCounter calls(summary);
  for (const StackId stack : profile.stacks.ids()) {
    const Weight weight = stack_weights[stack];
    if (weight == 0) continue;
    EntryId callee = no_id<EntryId>;
    for (const LocationId id : profile.stacks[stack]) {
      const Location& location = profile.locations[id];
      for (const EntryId entry :
           std::span(entry_of_frame).subspan(location.first_frame, location.frame_count)) {
        if (callee == no_id<EntryId>) {
          add_weight(summary.entries[entry].self, weight);
        } else if (with_calls && entry != callee) {
          calls.add(entry, callee, stack, weight);
        }
        if (std::exchange(counted_in[entry], stack) != stack) {
          add_weight(summary.entries[entry].inclusive, weight);
        }
        callee = entry;
      }
    }
  }

  // Entries that no weighted stack reaches were filtered out.
  IdVector<EntryId, EntryId> renumbered(summary.entries.size());
  IdVector<EntryId, SummaryEntry> reached;
  for (const EntryId id : summary.entries.ids()) {
    if (counted_in[id] != no_id<StackId>) renumbered[id] = reached.add(summary.entries[id]);
  }
  for (SummaryCall& call : summary.calls) {
    call = {renumbered[call.caller], renumbered[call.callee], call.weight};
  }
  summary.entries = std::move(reached);
  return summary;
}

}  // namespace proflens
