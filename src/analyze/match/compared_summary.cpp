#include "analyze/match/compared_summary.h"

#include <algorithm>
#include <array>

#include "model/frame_weights.h"

namespace proflens {

KeyedFrames::KeyedFrames(const Profile& profile, const KeyRules& rules, Granularity granularity)
    : profile_(profile), entry_of_frame_(profile.frames.size()) {
  KeyInterner keys(unweighed_.strings, rules);
  HashMap<std::array<size_t, 3>, EntryId> by_key;
  const auto add_entry = [&](const Frame& frame) {
    SummaryEntry entry = entry_for(profile, frame, granularity, unweighed_.strings);
    if (granularity != Granularity::module) keys.apply(entry);
    const auto [known, is_new] =
        by_key.try_emplace({index_of(entry.name), index_of(entry.file), entry.line});
    if (is_new) known->second = unweighed_.entries.add(entry);
    return known->second;
  };
  IdVector<FunctionId, EntryId> of_function(profile.functions.size(), no_id<EntryId>);
  for (const LocationId location : profile.locations.ids()) {
    size_t frame_index = profile.locations[location].first_frame;
    for (const Frame& frame : profile.frames_of(location)) {
      EntryId& entry = of_function[frame.function];
      if (entry == no_id<EntryId> || granularity == Granularity::line) entry = add_entry(frame);
      entry_of_frame_[frame_index++] = entry;
    }
  }
}

Summary KeyedFrames::summarize(bool with_calls, unsigned jobs) const {
  Summary summary = unweighed_;
  weigh_summary(summary, profile_, entry_of_frame_, with_calls, jobs);
  summary.has_inclusive = profile_.origin.has_stacks;
  return summary;
}

HashMap<StringId, Weight> KeyedFrames::weigh_namesakes(unsigned jobs) const {
  IdVector<StringId, uint32_t> files(unweighed_.strings.size());
  for (const SummaryEntry& entry : unweighed_.entries) ++files[entry.name];
  HashMap<StringId, Weight> weights;
  if (std::ranges::none_of(files, [](uint32_t count) { return count > 1; })) return weights;

  std::vector<EntryId> name_of_frame;
  name_of_frame.reserve(entry_of_frame_.size());
  for (const EntryId entry : entry_of_frame_) {
    name_of_frame.push_back(id_at<EntryId>(index_of(unweighed_.entries[entry].name)));
  }
  const auto by_name =
      weigh_entries(profile_, weigh_stacks(profile_), name_of_frame, files.size(), jobs);
  for (const StringId name : files.ids()) {
    if (files[name] > 1) weights[name] = by_name[id_at<EntryId>(index_of(name))].inclusive;
  }
  return weights;
}

bool add_listed_entry(SummaryEntry& sum, const SummaryEntry& other, Weight total) {
  const bool are_leaves = sum.inclusive == sum.self && other.inclusive == other.self;
  const bool are_two_builds = sum.file != StringId{} && other.file == sum.file &&
                              (other.listed_file != sum.listed_file || other.module != sum.module);
  add_weight(sum.self, other.self);
  if (are_leaves || are_two_builds || sum.inclusive == 0 || other.inclusive == 0) {
    add_weight(sum.inclusive, other.inclusive);
    sum.stated_fraction += other.stated_fraction;
    return true;
  }
  sum.inclusive = std::max({sum.inclusive, other.inclusive, sum.self});
  sum.stated_fraction = std::max(sum.stated_fraction, other.stated_fraction);
  return sum.inclusive >= total;
}

std::optional<MeasureId> whole_sample_measure(const Profile& profile) {
  for (const MeasureId id : profile.measures.ids()) {
    if (profile.measures[id] == Measure{"samples", "count"}) return id;
  }
  return std::nullopt;
}

}  // namespace proflens
