#include "apps/proflens/script/field_choice.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "perf_data/header.h"

namespace proflens {
namespace {

constexpr uint32_t raw_event_type = 4;  // which the events of `perf mem record` have

ScriptField script_field_named(const std::string& name) {
  const std::vector<std::string> names(script_field_names.begin(), script_field_names.end());
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return id_at<ScriptField>(found - names.begin());
  throw UsageError(fmt::format("'{}' is not one of {}{}", name, fmt::join(names, ", "),
                               suggestion(name, names)));
}

uint32_t event_type_named(std::string_view name) {
  static constexpr std::array<std::string_view, 6> names{"hw", "sw", "trace", "", "raw", "break"};
  const auto* const found = std::ranges::find(names, name);
  if (name.empty() || found == names.end())
    throw UsageError(fmt::format("'{}' is not one of hw, sw, trace, raw, break", name));
  return static_cast<uint32_t>(found - names.begin());
}

// A field that only some recordings have.
struct RecordedField {
  ScriptField field;
  SampleField source;
  std::string_view what;
  std::string_view recorded_by;
};

constexpr auto recorded_fields = std::to_array<RecordedField>({
    {ScriptField::cpu, SampleField::cpu, "CPUs", "record --sample-cpu"},
    {ScriptField::time, SampleField::time, "times", "record -T"},
    {ScriptField::addr, SampleField::address, "data addresses", "record -d"},
    {ScriptField::data_src, SampleField::data_source, "data sources", "mem record"},
    {ScriptField::weight, SampleField::weight, "latencies", "mem record"},
    {ScriptField::ins_lat, SampleField::weight_struct, "latencies", "mem record"},
    {ScriptField::phys_addr, SampleField::physical_address, "physical addresses",
     "record --phys-data"},
    {ScriptField::data_page_size, SampleField::data_page_size, "page sizes",
     "record --data-page-size"},
    {ScriptField::code_page_size, SampleField::code_page_size, "page sizes",
     "record --code-page-size"},
    {ScriptField::cgroup, SampleField::cgroup, "cgroups", "record --all-cgroups"},
    {ScriptField::brstack, SampleField::branch_stack, "branch stacks", "record -b"},
    {ScriptField::brstacksym, SampleField::branch_stack, "branch stacks", "record -b"},
    {ScriptField::brstackoff, SampleField::branch_stack, "branch stacks", "record -b"},
});

// Null for an event that we made, or of another format.
const PerfEvent* recorded_event(const Profile& profile, const Event& event) {
  if (!profile.metadata.perf) return nullptr;
  const auto& events = profile.metadata.perf->events;
  const auto found = std::ranges::find(events, event.name, &PerfEvent::name);
  return found != events.end() ? &*found : nullptr;
}

bool has_recorded(const Profile& profile, const PerfEvent* event, SampleField source) {
  if (event != nullptr) {
    return event->attribute.has(source) ||
           (source == SampleField::weight && event->attribute.has(SampleField::weight_struct));
  }
  const auto has_cpu = [](const Context& context) { return context.cpu >= 0; };
  return source == SampleField::time ||
         (source == SampleField::cpu && std::ranges::any_of(profile.contexts, has_cpu));
}

bool is_page_fault(const Attribute& attribute) {
  return attribute.type == 1 &&
         (attribute.config == 2 || attribute.config == 5 || attribute.config == 6);
}

}  // namespace

void ScriptFieldChoice::add(std::string_view list) {
  Change change;
  if (const size_t colon = list.find(':'); colon != std::string_view::npos) {
    change.event_type = event_type_named(list.substr(0, colon));
    list.remove_prefix(colon + 1);
  }
  bool has_sign = false;
  for (std::string_view word : split(list, ',')) {
    word = trim(word);
    const bool removes = word.starts_with('-');
    const bool is_signed = removes || word.starts_with('+');
    const ScriptField field = script_field_named(lower_case(word.substr(is_signed ? 1 : 0)));
    (removes ? change.removed : change.added).set(field, true);
    (is_signed ? has_sign : change.replaces) = true;
  }
  if (has_sign && change.replaces)
    throw UsageError("give either a list of fields, or only +FIELD and -FIELD");
  changes_.push_back(change);
  if (change.added.has(ScriptField::symoff) && !may_show(ScriptField::sym, true))
    throw UsageError("symoff needs sym");
}

bool ScriptFieldChoice::is_named(ScriptField field) const {
  return std::ranges::any_of(changes_,
                             [&](const Change& change) { return change.added.has(field); });
}

bool ScriptFieldChoice::may_show(ScriptField field, bool by_default) const {
  const auto hides = [&](const Change& change) {
    return !change.event_type && (change.replaces || change.removed.has(field));
  };
  return is_named(field) || (by_default && std::ranges::none_of(changes_, hides));
}

ScriptEventStyle ScriptFieldChoice::style_of(const Profile& profile, const Event& sampled,
                                             bool hides_chains) const {
  using enum ScriptField;
  const PerfEvent* recorded = recorded_event(profile, sampled);
  const bool has_chains =
      recorded != nullptr ? recorded->has_callers() : profile.metadata.has_stacks;
  // As for perf, an event of a PMU with a number of its own is a raw one.
  const uint32_t stated_type = recorded != nullptr ? recorded->attribute.type : 1;
  const uint32_t type = stated_type > 5 ? raw_event_type : stated_type;
  ScriptEventStyle style{
      .fields = {comm, tid, cpu, ScriptField::time, event, trace, sym, symoff, dso},
      .chains = has_chains && !hides_chains,
      .names_data = recorded != nullptr && is_page_fault(recorded->attribute)};
  style.fields.set(period, !sampled.is_tracepoint);
  style.fields.set(ip, !sampled.is_tracepoint || style.chains);
  for (size_t index = 0; index < script_field_names.size(); ++index) {
    const auto field = id_at<ScriptField>(index);
    bool is_shown =
        style.fields.has(field) || (type == raw_event_type && memory_script_fields.has(field));
    for (const Change& change : changes_) {
      if (change.event_type.value_or(type) != type) continue;
      is_shown =
          change.added.has(field) || (is_shown && !change.replaces && !change.removed.has(field));
    }
    style.fields.set(field, is_shown);
  }
  for (const RecordedField& each : recorded_fields) {
    if (!has_recorded(profile, recorded, each.source)) style.fields.set(each.field, false);
  }
  return style;
}

IdVector<EventId, ScriptEventStyle> ScriptFieldChoice::styles(const Profile& profile,
                                                              bool hides_chains) const {
  for (const RecordedField& each : recorded_fields) {
    const auto has_it = [&](const Event& event) {
      return has_recorded(profile, recorded_event(profile, event), each.source);
    };
    if (!is_named(each.field) || std::ranges::any_of(profile.events, has_it)) continue;
    throw Error::in_file(
        profile.metadata.file,
        fmt::format("the field {} needs {} in the samples (perf {})",
                    script_field_names[index_of(each.field)], each.what, each.recorded_by));
  }
  IdVector<EventId, ScriptEventStyle> all;
  for (const Event& event : profile.events) all.add(style_of(profile, event, hides_chains));
  return all;
}

}  // namespace proflens
