#include "record/record_options.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <map>

#include "base/text.h"
#include "perf_data/attribute.h"

namespace proflens {
namespace {

std::map<std::string, EventChoice, std::less<>> generic_events() {
  std::map<std::string, EventChoice, std::less<>> events;
  const auto add = [&](uint32_t type, uint64_t config) {
    const std::string name = derived_event_name({.type = type, .config = config});
    events[name.substr(0, name.find(':'))] = {type, config};
  };
  for (uint64_t config = 0; config < PERF_COUNT_HW_MAX; ++config) add(PERF_TYPE_HARDWARE, config);
  for (uint64_t config = 0; config < PERF_COUNT_SW_DUMMY; ++config) add(PERF_TYPE_SOFTWARE, config);
  for (uint64_t cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; ++cache) {
    for (uint64_t operation = 0; operation < PERF_COUNT_HW_CACHE_OP_MAX; ++operation) {
      for (const uint64_t misses : {0, 1})
        add(PERF_TYPE_HW_CACHE, cache | operation << 8 | misses << 16);
    }
  }
  for (const auto& [alias, name] : {std::pair("cpu-cycles", "cycles"),
                                    {"branch-instructions", "branches"},
                                    {"idle-cycles-frontend", "stalled-cycles-frontend"},
                                    {"idle-cycles-backend", "stalled-cycles-backend"},
                                    {"faults", "page-faults"},
                                    {"cs", "context-switches"},
                                    {"migrations", "cpu-migrations"}}) {
    events[alias] = events.at(name);
  }
  return events;
}

EventChoice generic_event(std::string_view name) {
  const auto events = generic_events();
  if (const auto found = events.find(name); found != events.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(events.size());
  for (const auto& [known, event] : events) names.push_back(known);
  throw UsageError(fmt::format("'{}' is none of the generic hardware and software events{}", name,
                               suggestion(name, names)));
}

SamplingRate rate_in_term(std::string_view term) {
  const std::vector<std::string_view> parts = split(term, '=');
  const auto value = parse_integer<int64_t>(parts.back());
  if (parts.size() != 2 || (parts[0] != "period" && parts[0] != "freq") || value.value_or(0) <= 0) {
    throw UsageError(fmt::format("'{}' is neither period=N nor freq=N", term));
  }
  return {static_cast<uint64_t>(*value), parts[0] == "freq"};
}

EventChoice parse_event_choice(std::string_view text) {
  const size_t name_end = std::min(text.size(), text.find_first_of(":/"));
  EventChoice choice = generic_event(text.substr(0, name_end));
  std::string_view rest = text.substr(name_end);
  if (const size_t term_end = rest.find('/', 1); rest.starts_with('/') && term_end != rest.npos) {
    choice.rate = rate_in_term(rest.substr(1, term_end - 1));
    rest.remove_prefix(term_end + 1);
  }
  if (rest.starts_with(':')) rest.remove_prefix(1);
  if (rest.find_first_not_of("uk") != rest.npos) {
    throw UsageError(fmt::format("'{}' has other modifiers than u and k", text));
  }
  choice.user = contains(rest, "u");
  choice.kernel = contains(rest, "k");
  return choice;
}

}  // namespace

std::vector<EventChoice> parse_event_choices(std::string_view list) {
  std::vector<EventChoice> choices;
  for (const std::string_view text : split(list, ',')) choices.push_back(parse_event_choice(text));
  return choices;
}

}  // namespace proflens
