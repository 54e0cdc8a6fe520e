#include "views/match/compared_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "query/frame_weights.h"

namespace proflens {
namespace {

constexpr double whole_listing_percent = 99;  // its weights may be rounded

}  // namespace

KeyedFrames::KeyedFrames(const Profile& profile, const KeyRules& rules, Granularity granularity)
    : frames_(profile) {
  KeyInterner keys(unweighed_.strings, rules);
  HashMap<std::array<size_t, 3>, EntryId> by_key;
  const auto add_entry = [&](const Frame& frame) {
    FlatEntry entry = entry_for(profile, frame, granularity, unweighed_.strings);
    if (granularity != Granularity::module) keys.apply(entry);
    const auto [known, is_new] =
        by_key.try_emplace({index_of(entry.name), index_of(entry.file), entry.line});
    if (is_new) known->second = unweighed_.entries.add(entry);
    return known->second;
  };
  IdVector<FunctionId, EntryId> of_function(profile.functions.size(), no_id<EntryId>);
  entry_of_frame_ = frames_.map(no_id<EntryId>, [&](FrameId id) {
    const Frame& frame = frames_[id];
    EntryId& entry = of_function[frame.function];
    if (entry == no_id<EntryId> || granularity == Granularity::line) entry = add_entry(frame);
    return entry;
  });
}

FlatProfile KeyedFrames::summarize(bool with_calls, unsigned jobs) const {
  FlatProfile flat_profile = unweighed_;
  weigh_flat_profile(flat_profile, frames_, entry_of_frame_, with_calls, jobs);
  flat_profile.has_inclusive = frames_.profile().metadata.has_stacks;
  return flat_profile;
}

HashMap<StringId, Weight> KeyedFrames::weigh_same_named(unsigned jobs) const {
  IdVector<StringId, uint32_t> files(unweighed_.strings.size());
  for (const FlatEntry& entry : unweighed_.entries) ++files[entry.name];
  HashMap<StringId, Weight> weights;
  if (std::ranges::none_of(files, [](uint32_t count) { return count > 1; })) return weights;

  const EntryOfFrame name_of_frame = frames_.map(no_id<EntryId>, [&](FrameId id) {
    return id_at<EntryId>(index_of(unweighed_.entries[entry_of_frame_[id]].name));
  });
  const auto by_name =
      weigh_entries(frames_, weigh_stacks(frames_.profile()), name_of_frame, files.size(), jobs);
  for (const StringId name : files.ids()) {
    if (files[name] > 1) weights[name] = by_name[id_at<EntryId>(index_of(name))].inclusive;
  }
  return weights;
}

std::optional<SampleTypeId> whole_sample_counts(const Profile& profile) {
  for (const SampleTypeId id : profile.sample_types.ids()) {
    if (profile.sample_types[id] == SampleType{"samples", "count"}) return id;
  }
  return std::nullopt;
}

KeyedFlatProfile::KeyedFlatProfile(FlatProfile flat_profile)
    : flat_profile_(std::move(flat_profile)) {
  auto& entries = flat_profile_.entries;
  IdVector<EntryId, EntryId> merged_into(entries.size());
  size_t count = 0;
  for (const EntryId old : entries.ids()) {
    const FlatEntry entry = entries[old];
    if (entry.self < 0 || entry.inclusive < 0) {
      throw Error::in_file(flat_profile_.file, "coverage is not defined for negative weights");
    }
    has_files_ |= entry.file != StringId{};
    has_least_weights_ |= !entry.knows_inclusive;
    const auto [id, is_new] = index_.add(entry.name, entry.file);
    merged_into[old] = id;
    if (is_new) {
      entries[id] = entry;
      ++count;
      continue;
    }
    if (!add_listed_entry(entries[id], entry, flat_profile_.total)) has_least_weights_ = true;
  }
  entries.resize(count);
  for (FlatCall& call : flat_profile_.calls) {
    call = {merged_into[call.caller], merged_into[call.callee], call.weight};
  }
}

double KeyedFlatProfile::share(EntryId id, WeightKind kind) const {
  const double stated = flat_profile_.entries[id].stated_fraction;
  if (!is_self(kind) && stated > 0) return stated;
  if (flat_profile_.total <= 0) return 0;
  return static_cast<double>(weight(id, kind)) / static_cast<double>(flat_profile_.total);
}

void KeyedFlatProfile::find_matches(std::string_view name, std::string_view file,
                                    std::vector<EntryId>& matches) const {
  matches.clear();
  const auto name_id = flat_profile_.strings.find(name);
  if (!name_id) return;
  const auto add = [&](EntryId id) {
    if (id != no_id<EntryId> && is_weighed(id)) matches.push_back(id);
  };
  EntryId id = index_.first_named(*name_id);
  if (id == no_id<EntryId>) return;
  if (file.empty()) {
    for (; id != no_id<EntryId>; id = index_.next_same_named(id)) add(id);
    return;
  }
  if (this->file(id) == file) {
    add(id);
  } else if (const auto file_id = flat_profile_.strings.find(file)) {
    add(index_.find(*name_id, *file_id));
  }
  if (matches.empty()) add(index_.find(*name_id, StringId{}));
}

void note_short_listing(const FlatProfile& listing, std::string_view consequence,
                        Diagnostics& diagnostics) {
  if (!listing.has_self || listing.total <= 0) return;
  Weight listed = 0;
  for (const FlatEntry& entry : listing.entries) add_weight(listed, entry.self);
  const double percent = percent_of(listed, listing.total);
  if (percent >= whole_listing_percent) return;
  diagnostics.note(
      fmt::format("{} lists {:.1f}% of its total; {}", listing.file, percent, consequence));
}

}  // namespace proflens
