#include "fleet/storage/profile_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/option.h"
#include "base/text.h"
#include "fleet/storage/catalog.h"

namespace proflens {
namespace {

std::string first_few(const std::set<std::string>& words) {
  const auto end = std::ranges::next(words.begin(), 12, words.end());
  return fmt::format("{}{}", fmt::join(words.begin(), end, ", "), end == words.end() ? "" : "...");
}

std::string with_alternatives(const std::string& typed, const std::set<std::string>& known) {
  if (known.empty()) return typed + " (there are none)";
  return fmt::format("{} (there are: {}){}", typed, first_few(known),
                     suggestion(typed, {known.begin(), known.end()}));
}

std::set<std::string> known_values(const std::vector<CatalogEntry>& profiles,
                                   const std::string& key) {
  std::set<std::string> values;
  for (const CatalogEntry& entry : profiles) values.insert(label_of(entry.facts, key));
  values.erase("");
  return values;
}

}  // namespace

std::string unknown_key_message(const std::vector<CatalogEntry>& present, const std::string& key) {
  std::set<std::string> keys;
  for (const CatalogEntry& entry : present) {
    for (const auto& label : entry.facts.labels) keys.insert(label.first);
  }
  return "no profile has the label " + with_alternatives(key, keys);
}

ProfileFilter::ProfileFilter(const StoreSelection& selection) {
  for (const std::string& text : selection.where) {
    const size_t equals = text.find('=');
    std::string_view key = std::string_view(text).substr(0, equals);
    const bool negated = key.ends_with('!');
    key = trim(key.substr(0, key.size() - (negated ? 1 : 0)));
    if (equals == std::string::npos || key.empty()) {
      throw UsageError(
          fmt::format("{}: '{}' is not LABEL=VALUE or LABEL!=VALUE", Option::where, text));
    }
    Condition& condition = conditions_[as_utf8(key)];
    (negated ? condition.none_of : condition.one_of)
        .push_back(as_utf8(trim(std::string_view(text).substr(equals + 1))));
  }
  if (!selection.since.empty())
    period_.first = parse_period(spelling_of(Option::since), selection.since).first;
  if (!selection.until.empty())
    period_.last = parse_period(spelling_of(Option::until), selection.until).last;
  if (period_.first > period_.last)
    throw UsageError(fmt::format("{} is later than {}", Option::since, Option::until));
}

bool ProfileFilter::has_lists() const {
  const auto is_list = [](const std::string& value) { return contains(value, ","); };
  return std::ranges::any_of(conditions_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second.one_of, is_list) ||
           std::ranges::any_of(entry.second.none_of, is_list);
  });
}

void ProfileFilter::split_lists(const std::vector<CatalogEntry>& all) {
  for (auto& [key, condition] : conditions_) {
    const std::set<std::string> present = known_values(all, key);
    for (auto* values : {&condition.one_of, &condition.none_of}) {
      for (const std::string& value : std::exchange(*values, {})) {
        if (present.contains(value) || !contains(value, ",")) {
          values->push_back(value);
          continue;
        }
        for (const std::string_view part : split(value, ',')) {
          // An empty one would stand for the profiles that lack the label.
          if (trim(part).empty())
            throw UsageError(
                fmt::format("{}: '{}' has an empty value in its list", Option::where, value));
          values->emplace_back(trim(part));
        }
      }
    }
  }
}

bool ProfileFilter::may_match_day(const std::string& day) const {
  return (period_.first == Period{}.first || day >= day_text(period_.first)) &&
         (period_.last == Period{}.last || day <= day_text(period_.last));
}

bool ProfileFilter::matches(const ProfileFacts& facts) const {
  if (facts.recorded < period_.first || facts.recorded > period_.last) return false;
  return std::ranges::all_of(conditions_, [&](const auto& entry) {
    const auto& [key, condition] = entry;
    const std::string value = label_of(facts, key);
    return (condition.one_of.empty() || std::ranges::count(condition.one_of, value) > 0) &&
           std::ranges::count(condition.none_of, value) == 0;
  });
}

std::optional<std::string> ProfileFilter::unknown_label(
    const std::vector<CatalogEntry>& present) const {
  for (const auto& [key, condition] : conditions_) {
    const std::set<std::string> values = known_values(present, key);
    if (values.empty()) return unknown_key_message(present, key);
    for (const auto* named : {&condition.one_of, &condition.none_of}) {
      for (const std::string& value : *named) {
        if (value.empty() || values.contains(value)) continue;
        return fmt::format("no profile has {}={}", key, with_alternatives(value, values));
      }
    }
  }
  return std::nullopt;
}

std::string ProfileFilter::explain_no_match(const std::vector<CatalogEntry>& present) const {
  if (present.empty()) return "the store is empty";
  const auto [first, last] = std::ranges::minmax_element(
      present, {}, [](const CatalogEntry& entry) { return entry.facts.recorded; });
  std::string text =
      fmt::format("none of its {} profiles matches; they are from {} to {}", present.size(),
                  day_text(first->facts.recorded), day_text(last->facts.recorded));
  for (const auto& [key, condition] : conditions_) {
    text += fmt::format("; {} is one of {}", key, first_few(known_values(present, key)));
  }
  return text;
}

}  // namespace proflens
