#include "query/call_costs.h"

#include <utility>

#include "model/flat_profile.h"

namespace proflens {
namespace {

class CallCostAdder {
 public:
  explicit CallCostAdder(const Profile& profile) : profile_(profile) {
    for (const Frame& frame : profile.frames) {
      const Function& function = profile.functions[frame.function];
      FlatEntry entry{.name = flat_profile_.strings.intern(profile.strings[function.name]),
                      .file = flat_profile_.strings.intern(profile.strings[function.file])};
      if (function.module != unknown_module) {
        entry.module = flat_profile_.strings.intern(profile.modules[function.module].path);
      }
      const EntryId whole = builder_.entry(entry);
      // A line of an included file would be taken for one of the function's own.
      if (frame.file == function.file || frame.file == StringId{}) entry.line = frame.line;
      places_.push_back({whole, builder_.entry(entry)});
    }
    counted_in_.resize(flat_profile_.entries.size(), no_id<RowId>);
    as_root_.resize(flat_profile_.entries.size());
  }

  FlatProfile run() && {
    for (const RowId row : profile_.rows.ids()) {
      if (profile_.weight_of(row) != 0) add_row(row);
    }
    for (const FlatCall& call : std::vector(flat_profile_.calls)) {
      const Weight weight = std::exchange(as_root_[call.callee], 0);
      if (weight != 0) builder_.add_call(entry_named("[root]"), call.callee, weight);
    }
    return std::move(flat_profile_);
  }

 private:
  struct Place {
    EntryId function;
    EntryId line;
  };

  EntryId entry_named(std::string_view name) {
    return builder_.entry({.name = flat_profile_.strings.intern(name)});
  }

  void add_row(RowId row) {
    const Weight weight = profile_.weight_of(row);
    const Stack stack = profile_.stack_of(row);
    EntryId caller = no_id<EntryId>;
    for (size_t depth = stack.size(); depth-- > 0;) {
      const Location& location = profile_.locations[stack[depth]];
      for (size_t frame = location.frame_count; frame-- > 0;) {
        const auto [function, line] = places_[location.first_frame + frame];
        const bool is_outermost = std::exchange(counted_in_[function], row) != row;
        if (caller == no_id<EntryId>) {
          add_weight(as_root_[function], weight);
        } else if (is_outermost) {
          builder_.add_call(caller, function, weight);
        }
        caller = line;
      }
    }
    if (caller == no_id<EntryId>) caller = entry_named("[unknown]");
    add_weight(flat_profile_.entries[caller].self, weight);
    add_weight(flat_profile_.total, weight);
  }

  const Profile& profile_;
  FlatProfile flat_profile_{.file = profile_.metadata.file,
                            .sample_type = profile_.sample_types[profile_.sample_type],
                            .has_self = true,
                            .has_calls = true};
  std::vector<Place> places_;  // of each of Profile::frames
  FlatProfileBuilder builder_{flat_profile_};
  IdVector<EntryId, RowId> counted_in_;
  IdVector<EntryId, Weight> as_root_;
};

}  // namespace

FlatProfile summarize_call_costs(const Profile& profile) { return CallCostAdder(profile).run(); }

}  // namespace proflens
