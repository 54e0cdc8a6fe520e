#include "fleet/profile_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

std::string first_few(const std::set<std::string>& words) {
  const auto end = std::ranges::next(words.begin(), 12, words.end());
  return fmt::format("{}{}", fmt::join(words.begin(), end, ", "), end == words.end() ? "" : "...");
}

}  // namespace

ProfileFilter::ProfileFilter(const StoreSelection& selection) {
  for (const std::string& text : selection.where) {
    const size_t equals = text.find('=');
    std::string_view key = std::string_view(text).substr(0, equals);
    const bool negated = key.ends_with('!');
    key = trim(key.substr(0, key.size() - (negated ? 1 : 0)));
    if (equals == std::string::npos || key.empty()) {
      throw UsageError(fmt::format("--where: '{}' is not LABEL=VALUE or LABEL!=VALUE", text));
    }
    Condition& condition = conditions_[std::string(key)];
    (negated ? condition.none_of : condition.one_of)
        .push_back(as_utf8(trim(std::string_view(text).substr(equals + 1))));
  }
  if (!selection.since.empty()) period_.first = parse_period("--since", selection.since).first;
  if (!selection.until.empty()) period_.last = parse_period("--until", selection.until).last;
  if (period_.first > period_.last) throw UsageError("--since is later than --until");
}

bool ProfileFilter::may_match_day(const std::string& day) const {
  return (period_.first == Period{}.first || day >= day_text(period_.first)) &&
         (period_.last == Period{}.last || day <= day_text(period_.last));
}

bool ProfileFilter::matches(const ProfileFacts& facts) const {
  if (facts.recorded < period_.first || facts.recorded > period_.last) return false;
  return std::ranges::all_of(conditions_, [&](const auto& entry) {
    const auto& [key, condition] = entry;
    const auto label = facts.labels.find(key);
    const std::string value = label == facts.labels.end() ? "" : label->second;
    return (condition.one_of.empty() || std::ranges::count(condition.one_of, value) > 0) &&
           std::ranges::count(condition.none_of, value) == 0;
  });
}

std::optional<std::string> ProfileFilter::label_lacking_in(
    const std::vector<ProfileFacts>& present) const {
  for (const auto& condition : conditions_) {
    const auto has_it = [&](const ProfileFacts& of) { return of.labels.contains(condition.first); };
    if (std::ranges::none_of(present, has_it)) return condition.first;
  }
  return std::nullopt;
}

std::string ProfileFilter::explain_no_match(const std::vector<ProfileFacts>& present) const {
  if (present.empty()) return "the store is empty";
  std::map<std::string, std::set<std::string>> values;
  std::set<std::string> keys;
  std::set<std::string> days;
  for (const ProfileFacts& facts : present) {
    days.insert(day_text(facts.recorded));
    for (const auto& [key, value] : facts.labels) {
      keys.insert(key);
      values[key].insert(value);
    }
  }
  std::string text = fmt::format("none of its {} profiles matches; they are from {} to {}",
                                 present.size(), *days.begin(), *days.rbegin());
  for (const auto& [key, condition] : conditions_) {
    text += keys.contains(key)
                ? fmt::format("; {} is one of {}", key, first_few(values[key]))
                : fmt::format("; none has the label {} (there are: {})", key, first_few(keys));
  }
  return text;
}

}  // namespace proflens
