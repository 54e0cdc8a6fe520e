#include "views/costs/label_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "base/option.h"
#include "model/event_name.h"
#include "query/label_split.h"
#include "views/groups/idle_time.h"

namespace proflens {
namespace {

constexpr int core_decimals = 9;

}  // namespace

ReadOptions read_options_by_label(ReadOptions read_options, std::string_view key, bool is_store) {
  read_options.labels |= !key.empty() && !is_store;
  read_options.threads |= key == "comm" || key == "pid" || key == "tid";
  return read_options;
}

std::vector<LabelValue> label_values(const Profile& profile, std::string_view key) {
  std::map<std::string, LabelValue> by_text;
  IdVector<ContextId, LabelValue*> of_context(profile.contexts.size(), nullptr);
  for (const RowId row : profile.rows.ids()) {
    LabelValue*& value = of_context[profile.rows[row].context];
    if (value == nullptr) value = &by_text[label_value(profile, profile.context_of(row), key)];
    add_weight(value->weight, profile.weight_of(row));
    value->rows.push_back(row);
  }
  std::vector<LabelValue> values;
  for (auto& [text, value] : by_text) {
    value.value = text;
    if (value.weight != 0) values.push_back(std::move(value));
  }
  std::ranges::stable_sort(values, std::greater{}, &LabelValue::weight);
  return values;
}

void require_label_values(const Profile& profile, std::string_view key,
                          const std::vector<LabelValue>& values) {
  if (values.size() != 1 || !values[0].value.empty()) return;
  const std::vector<std::string> names = label_names(profile);
  throw Error::in_file(profile.metadata.file,
                       fmt::format("{}: no sample has the label '{}'{}{}", Option::by, key,
                                   names.empty() ? "" : "; there are ", fmt::join(names, ", ")));
}

void with_rows_of(Profile& profile, const LabelValue& value,
                  const std::function<void(const Profile&)>& visit) {
  IdVector<RowId, Row> rows;
  IdVector<SampleTypeId, IdVector<RowId, Weight>> weights(profile.weights.size());
  for (const RowId row : value.rows) {
    rows.add(profile.rows[row]);
    for (const SampleTypeId id : weights.ids()) weights[id].add(profile.weights[id][row]);
  }
  IdVector<EventId, Event> events = profile.events;
  for (Event& event : events) event.filtered_out.clear();
  const auto swap_all = [&] {
    std::swap(profile.rows, rows);
    std::swap(profile.weights, weights);
    std::swap(profile.events, events);
  };
  swap_all();
  visit(profile);
  swap_all();
}

bool is_cpu_time(const SampleType& sample_type) {
  const auto unit = find_scaled_unit(sample_type.unit);
  const std::string_view name = without_event_modifiers(sample_type.name);
  return unit && unit->dimension == Dimension::time &&
         (name == "cpu" || name == "cpu-clock" || name == "task-clock");
}

void weigh_in_cores(Profile& profile, const std::function<double(const Context&)>& seconds_of) {
  remove_idle_time(profile);
  SampleType& sample_type = profile.sample_types[profile.sample_type];
  // Nanoseconds a second are billionths of a core.
  const double nanoseconds = find_scaled_unit(sample_type.unit).value_or(ScaledUnit{}).factor /
                             std::pow(10.0, sample_type.decimals);
  IdVector<ContextId, double> factors(profile.contexts.size());
  double before = 0;
  double after = 0;
  for (const RowId row : profile.rows.ids()) {
    double& factor = factors[profile.rows[row].context];
    if (factor == 0) factor = nanoseconds / seconds_of(profile.context_of(row));
    Weight& weight = profile.weights[profile.sample_type][row];
    before += static_cast<double>(weight);
    after += factor * static_cast<double>(weight);
    weight = std::llround(factor * static_cast<double>(weight));
  }
  for (Event& event : profile.events) {
    if (event.filtered_out.empty()) continue;
    Weight& weight = event.filtered_out[profile.sample_type];
    weight = before == 0 ? 0 : std::llround(static_cast<double>(weight) * after / before);
  }
  sample_type = {"cpu", std::string(cores_unit), core_decimals};
  profile.events.front().name = sample_type.name;
}

bool is_before_in_natural_order(const std::string& first, const std::string& second) {
  return strverscmp(first.c_str(), second.c_str()) < 0;
}

}  // namespace proflens
