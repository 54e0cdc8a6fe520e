#include "query/events.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/option.h"
#include "base/text.h"
#include "query/rows.h"

namespace proflens {
namespace {

std::string comma_separated(const std::vector<std::string>& names) {
  return fmt::to_string(fmt::join(names, ", "));
}

std::vector<std::string> event_names(const Profile& profile, const std::vector<EventId>& events) {
  std::vector<std::string> names;
  names.reserve(events.size());
  for (const EventId event : events) names.push_back(profile.events[event].name);
  return names;
}

// An event that was recorded twice counts once.
template <class Predicate>
std::vector<EventId> events_where(const Profile& profile, const Predicate& accepts) {
  std::vector<EventId> found;
  for (const EventId id : profile.events.ids()) {
    const std::string& name = profile.events[id].name;
    const auto same_name = [&](EventId other) { return profile.events[other].name == name; };
    if (accepts(name) && std::ranges::none_of(found, same_name)) found.push_back(id);
  }
  return found;
}

std::vector<EventId> events_of_family(const Profile& profile, const std::string& family) {
  return events_where(profile, [&](std::string_view name) { return event_family(name) == family; });
}

std::vector<EventId> sampled_events(const Profile& profile) {
  IdVector<EventId, uint8_t> has_rows(profile.events.size());
  for (const RowId row : profile.rows.ids()) has_rows[profile.context_of(row).event] = 1;
  std::vector<EventId> sampled;
  for (const EventId id : profile.events.ids()) {
    if (has_rows[id] != 0) sampled.push_back(id);
  }
  return sampled;
}

std::vector<EventId> default_events(const Profile& profile, Diagnostics& diagnostics) {
  if (profile.events.size() == 1) return {EventId{}};
  std::vector<EventId> others = sampled_events(profile);
  const EventId first = others.empty() ? EventId{} : others.front();
  const std::string family = event_family(profile.events[first].name);
  std::vector<EventId> chosen = events_of_family(profile, family);
  std::erase_if(others, [&](EventId id) { return std::ranges::count(chosen, id) > 0; });
  if (!others.empty()) {
    diagnostics.note(fmt::format("showing {}; left out: {} (choose with {})", family,
                                 comma_separated(event_names(profile, others)), Option::event));
  }
  return chosen;
}

std::vector<std::string> sample_type_names(const Profile& profile) {
  std::vector<std::string> names;
  names.reserve(profile.sample_types.size());
  for (const SampleType& sample_type : profile.sample_types) names.push_back(sample_type.name);
  return names;
}

void keep_events(Profile& profile, const std::vector<EventId>& chosen) {
  Event joined = profile.events[chosen.front()];
  joined.group_leader = no_id<EventId>;
  joined.group_name.clear();
  if (chosen.size() > 1) joined.name = event_family(joined.name);
  for (const EventId half : std::span(chosen).subspan(1)) {
    add_filtered_out(joined, profile.events[half]);
  }
  if (profile.events.size() > chosen.size()) {
    keep_rows(profile, RemovedWeight::leaves_totals, [&](RowId row) {
      return std::ranges::count(chosen, profile.context_of(row).event) > 0;
    });
  }
  for (Context& context : profile.contexts) context.event = EventId{};
  for (SampleType& sample_type : profile.sample_types) {
    if (sample_type.name == "period" && !joined.period_unit.empty())
      sample_type.unit = joined.period_unit;
  }
  profile.events.assign(1, joined);
}

}  // namespace

std::vector<EventId> find_events(const Profile& profile, std::string_view name) {
  auto found = events_where(profile, [&](std::string_view known) { return known == name; });
  if (found.empty()) found = events_of_family(profile, std::string(name));
  if (!found.empty()) return found;
  found = events_where(profile, [&](std::string_view known) {
    return without_event_modifiers(event_family(known)) == name ||
           (known.starts_with(name) && name.ends_with('/'));
  });
  for (const EventId id : found) {
    if (event_family(profile.events[id].name) != event_family(profile.events[found[0]].name)) {
      throw Error::in_file(profile.metadata.file,
                           fmt::format("the event '{}' could be any of {}", name,
                                       comma_separated(event_names(profile, found))));
    }
  }
  return found;
}

SampleTypeId find_sample_type(const Profile& profile, std::string_view sample_index) {
  const auto position = parse_integer<size_t>(sample_index);
  for (const SampleTypeId id : profile.sample_types.ids()) {
    const std::string& name = profile.sample_types[id].name;
    if (position ? *position == index_of(id)
                 : sample_index == name || sample_index == "inuse_" + name) {
      return id;
    }
  }
  throw Error::in_file(profile.metadata.file,
                       fmt::format("no sample type '{}'; counting from 0, it has {}", sample_index,
                                   comma_separated(sample_type_names(profile))));
}

std::pair<SampleTypeId, std::vector<EventId>> find_counted(const Profile& profile,
                                                           std::string_view name) {
  std::vector<EventId> events = find_events(profile, name);
  if (!events.empty()) return {profile.sample_type, std::move(events)};
  const bool by_sample_type =
      profile.events.size() == 1 &&
      profile.events.front().name == profile.sample_types[profile.sample_type].name;
  const auto any = [](std::string_view) { return true; };
  const std::vector<std::string> known = by_sample_type
                                             ? sample_type_names(profile)
                                             : event_names(profile, events_where(profile, any));
  if (!by_sample_type || std::ranges::count(known, name) == 0) {
    throw Error::in_file(profile.metadata.file,
                         fmt::format("no event '{}'; it has {}", name, comma_separated(known)));
  }
  return {find_sample_type(profile, name), {EventId{}}};
}

void select_sample_type(Profile& profile, SampleTypeId chosen) {
  // Formats that have no events name their only one after the sample type.
  for (Event& event : profile.events) {
    if (event.name == profile.sample_types[profile.sample_type].name) {
      event.name = profile.sample_types[chosen].name;
    }
  }
  profile.sample_type = chosen;
}

void select_event(Profile& profile, std::string_view name, Diagnostics& diagnostics) {
  if (name.empty()) {
    keep_events(profile, default_events(profile, diagnostics));
    return;
  }
  const auto [sample_type, events] = find_counted(profile, name);
  select_sample_type(profile, sample_type);
  keep_events(profile, events);
}

void join_event_halves(Profile& profile) {
  std::map<std::string, EventId> first_of_family;
  IdVector<EventId, EventId> joined;
  for (const EventId id : profile.events.ids()) {
    Event& half = profile.events[id];
    const auto& [family, first] = *first_of_family.try_emplace(event_family(half.name), id).first;
    Event& whole = profile.events[first];
    // The same event recorded twice is no half: adding it would double the weights.
    const bool is_half = first != id && half.name != family && half.name != whole.name;
    joined.add(is_half ? first : id);
    if (!is_half) continue;
    whole.name = family;
    add_filtered_out(whole, half);
    half.filtered_out.clear();
  }
  for (Context& context : profile.contexts) context.event = joined[context.event];
}

}  // namespace proflens
