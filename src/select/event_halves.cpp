#include "select/event_halves.h"

#include <map>

#include "select/events.h"
#include "select/rows.h"

namespace proflens {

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
