#include "apps/proflens/report/sort_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "perf_data/header.h"
#include "query/label_split.h"
#include "read/perf/details/trace_reader.h"

namespace proflens {
namespace {

constexpr std::string_view raw_suffix = "/raw";

struct KnownLabel {
  std::string event;  // empty for any
  std::string name;
};

std::vector<KnownLabel> known_labels(const Profile& profile) {
  std::vector<KnownLabel> known;
  if (const auto& header = profile.metadata.perf) {
    for (const PerfEvent& event : header->events) {
      if (std::ranges::count(profile.events, event.name, &Event::name) == 0) continue;
      for (std::string& name : trace_field_names(*header, event))
        known.push_back({event.name, std::move(name)});
    }
  }
  if (!known.empty()) return known;
  for (std::string& name : label_names(profile)) known.push_back({"", std::move(name)});
  return known;
}

UsageError unknown_key_error(std::string_view word, std::span<const KnownLabel> known) {
  std::vector<std::string> labels;
  for (const KnownLabel& label : known) {
    if (std::ranges::count(labels, label.name) == 0) labels.push_back(label.name);
  }
  const std::string hint =
      labels.empty()
          ? ""
          : fmt::format(". The samples have the labels or fields {}", fmt::join(labels, ", "));
  return UsageError(fmt::format("the key '{}' is not supported; see --help{}", word, hint));
}

bool is_x86(const PerfHeader& header) {
  const std::string_view machine = header.feature_text(Feature::architecture);
  return contains(machine, "86") || machine.empty();
}

}  // namespace

bool replaces_default(const std::optional<std::string>& list) {
  return list && !list->starts_with('+');
}

std::string KeyParser::default_keys() const {
  const PerfHeader* header = profile_ != nullptr ? profile_->metadata.perf.get() : nullptr;
  if (request_.branch_history) return "srcline,symbol,dso";
  if (request_.memory_mode) {
    // On x86 the third latency is another thing, and perf has no column for it.
    return fmt::format(
        "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,"
        "local_ins_lat{}{}",
        header != nullptr && !is_x86(*header) ? ",local_p_stage_cyc" : "",
        request_.more_default_keys);
  }
  if (profile_ != nullptr && profile_->details.rows_are_branches)
    return "comm,dso_from,symbol_from,symbol_to,cycles";
  if (header != nullptr && header->has_only_tracepoints() && !request_.load.wall)
    return request_.raw_trace ? "trace_fields" : "trace";
  if (request_.default_sort) return *request_.default_sort;
  const auto has_name = [](const Context& context) { return context.comm != StringId{}; };
  const bool has_comms =
      profile_ == nullptr || header != nullptr || std::ranges::any_of(profile_->contexts, has_name);
  return has_comms ? "comm,dso,symbol" : "dso,symbol";
}

std::string KeyParser::sort_text() const {
  std::string keys = request_.sort.value_or("");
  if (!replaces_default(request_.sort ? request_.sort : request_.fields))
    keys.insert(0, default_keys());
  return keys + (request_.asks_for_parent ? ",parent" : "");
}

// The word is FIELD or EVENT.FIELD, where the field may be `*`, and may end in /raw.
std::vector<LabelKey> KeyParser::label_keys_for(std::string_view word) const {
  if (profile_ == nullptr) return {{.label = std::string(word)}};
  const std::string_view typed = word;
  const bool is_raw = word.ends_with(raw_suffix) || request_.raw_trace;
  if (word.ends_with(raw_suffix)) word.remove_suffix(raw_suffix.size());
  if (word == "trace_fields") word = "*";
  const std::vector<KnownLabel> known = known_labels(*profile_);
  // Other formats' labels often have a dot in their own names.
  const size_t dot = std::ranges::count(known, word, &KnownLabel::name) > 0 ? std::string_view::npos
                                                                            : word.rfind('.');
  const std::string event(dot == std::string_view::npos ? "" : word.substr(0, dot));
  const std::string_view name = word.substr(dot + 1);

  std::vector<LabelKey> keys;
  for (const KnownLabel& label : known) {
    if (!contains(label.event, event) || (name != "*" && name != label.name)) continue;
    const std::string_view suffix = is_raw && !label.event.empty() ? raw_suffix : "";
    keys.push_back(
        {.label = label.name + std::string(suffix), .title = label.name, .event = event});
  }
  if (keys.empty()) throw unknown_key_error(typed, known);
  return keys;
}

void KeyParser::add_fields(std::string_view word, FieldList& fields) {
  if (const auto field = field_named(word)) return fields.push_back(*field);
  std::vector<LabelKey>& all = request_.options.label_keys;
  for (const LabelKey& key : label_keys_for(word)) {
    const auto index = static_cast<size_t>(std::ranges::find(all, key) - all.begin());
    if (index == max_label_keys) {
      throw UsageError(
          fmt::format("more than {} labels or fields as keys; choose an --event", index));
    }
    if (index == all.size()) all.push_back(key);
    fields.push_back(label_field(index));
  }
}

std::vector<FieldList> KeyParser::levels(std::string_view text) {
  std::vector<FieldList> found;
  for (bool in_braces = false; !text.empty();) {
    const size_t end = std::min(text.find_first_of("{}, +"), text.size());
    if (end > 0 && !in_braces) found.emplace_back();
    if (end > 0) add_fields(text.substr(0, end), found.back());
    if (end == text.size()) break;
    if (text[end] == '{') found.emplace_back();
    if (text[end] == '{' || text[end] == '}') in_braces = text[end] == '{';
    text.remove_prefix(end + 1);
  }
  return found;
}

}  // namespace proflens
