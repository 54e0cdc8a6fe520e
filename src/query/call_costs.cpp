#include "query/call_costs.h"

#include <utility>

#include "query/frames.h"
#include "query/inclusive_sum.h"

namespace proflens {
namespace {

class CallCostAdder {
 public:
  explicit CallCostAdder(const Profile& profile) : profile_(profile), frames_(profile) {
    entries_ = frames_.map(FrameEntries{}, [&](FrameId id) {
      const Frame& frame = frames_[id];
      const Function& function = profile.functions[frame.function];
      FlatEntry entry{.name = flat_profile_.strings.intern(profile.strings[function.name]),
                      .file = flat_profile_.strings.intern(profile.strings[function.file])};
      if (function.module != unknown_module) {
        entry.module = flat_profile_.strings.intern(profile.modules[function.module].path);
      }
      const EntryId whole = builder_.entry(entry);
      // A line of an included file would be taken for one of the function's own.
      if (frame.file == function.file || frame.file == StringId{}) entry.line = frame.line;
      return FrameEntries{whole, builder_.entry(entry)};
    });
    inclusive_.resize(flat_profile_.entries.size());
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
  struct FrameEntries {
    EntryId function;
    EntryId line;
  };

  EntryId entry_named(std::string_view name) {
    return builder_.entry({.name = flat_profile_.strings.intern(name)});
  }

  void add_row(RowId row) {
    const Weight weight = profile_.weight_of(row);
    add_magnitude(magnitude_, weight);
    chain_.clear();
    frames_.for_each(profile_.stack_of(row), [&](FrameId frame) { chain_.push_back(frame); });
    EntryId caller = no_id<EntryId>;
    for (size_t depth = chain_.size(); depth-- > 0;) {
      const auto [function, line] = entries_[chain_[depth]];
      const bool is_outermost = inclusive_[function].add(static_cast<uint32_t>(row), weight);
      if (caller == no_id<EntryId>) {
        add_weight(as_root_[function], weight);
      } else if (is_outermost) {
        builder_.add_call(caller, function, weight);
      }
      caller = line;
    }
    if (caller == no_id<EntryId>) caller = entry_named("[unknown]");
    add_weight(flat_profile_.entries[caller].self, weight);
    add_weight(flat_profile_.total, weight);
  }

  const Profile& profile_;
  FrameView frames_;
  FlatProfile flat_profile_{.file = profile_.metadata.file,
                            .sample_type = profile_.sample_types[profile_.sample_type],
                            .has_self = true,
                            .has_calls = true};
  IdVector<FrameId, FrameEntries> entries_;
  FlatProfileBuilder builder_{flat_profile_};
  IdVector<EntryId, InclusiveSum> inclusive_;
  Weight magnitude_ = 0;
  std::vector<FrameId> chain_;  // kept for its memory
  IdVector<EntryId, Weight> as_root_;
};

}  // namespace

FlatProfile summarize_call_costs(const Profile& profile) { return CallCostAdder(profile).run(); }

}  // namespace proflens
