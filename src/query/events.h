// Choosing what is counted: one of a recording's events, and one of a profile's sample types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "model/event_name.h"
#include "model/profile.h"

namespace proflens {

// The events that a name stands for: one, or the halves of a hybrid event. Modifiers may be left
// out ("cycles" for "cycles:ppp"). Empty if there is none; throws if the name is ambiguous.
std::vector<EventId> find_events(const Profile& profile, std::string_view name);

// By name or by position from 0, as pprof's -sample_index. Throws if there is none.
SampleTypeId find_sample_type(const Profile& profile, std::string_view sample_index);
// What a name counts: events in the chosen sample type or, where a format has no events, a sample
// type. Throws if it is neither.
std::pair<SampleTypeId, std::vector<EventId>> find_counted(const Profile& profile,
                                                           std::string_view name);
// Makes it the one that views show.
void select_sample_type(Profile& profile, SampleTypeId chosen);

// Leaves one event, with its halves added. Without a name it is the first that has samples, and a
// note names the others. Names are those of find_counted().
void select_event(Profile& profile, std::string_view name, Diagnostics& diagnostics);

// For views that keep every event: gives the samples of a hybrid CPU's later halves to the first.
void join_event_halves(Profile& profile);

}  // namespace proflens
