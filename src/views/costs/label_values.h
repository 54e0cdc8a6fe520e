// A profile by the values of one label, and its weights as average cores.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/profile.h"
#include "model/read_options.h"

namespace proflens {

struct LabelValue {
  std::string value;  // empty for the rows that lack the label
  Weight weight = 0;
  std::vector<RowId> rows;
};

// Adds what a view by this label needs. A store is told the label itself. `key` may be empty.
ReadOptions read_options_by_label(ReadOptions read_options, std::string_view key, bool is_store);

// Heaviest first, without those that weigh nothing.
std::vector<LabelValue> label_values(const Profile& profile, std::string_view key);
// Throws, naming the labels that there are, if no row has this one.
void require_label_values(const Profile& profile, std::string_view key,
                          const std::vector<LabelValue>& values);
// Shows `visit` the profile with that value's rows only.
void with_rows_of(Profile& profile, const LabelValue& value,
                  const std::function<void(const Profile&)>& visit);

// Time on a CPU, as against time spent waiting or counts of events.
bool is_cpu_time(const SampleType& sample_type);
// The name of cores that do not add up: those of a service's versions or days are each an average
// of the whole service.
inline constexpr std::string_view own_average_name = "average cpu";
// Divides each row's CPU time by the seconds for which its context was recorded. Idle time goes.
void weigh_in_cores(Profile& profile, const std::function<double(const Context&)>& seconds_of);

// Numbers in a text count as numbers, so that 1.10 follows 1.9.
bool is_before_in_natural_order(const std::string& first, const std::string& second);

}  // namespace proflens
