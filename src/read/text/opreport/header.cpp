#include "read/text/opreport/header.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"

namespace proflens {

bool note_opreport_event(std::string_view line, std::vector<OpreportEvent>& events) {
  line = trim(line);
  if (lower_case(line) == "profiling through timer interrupt") {
    events.push_back({"samples"});
    return true;
  }
  if (lower_case(take_word(line)) != "counted") return false;
  const std::string_view name = take_word(line);
  if (lower_case(take_word(line)) != "events") return false;
  const auto period = parse_integer<int64_t>(line.substr(line.find_last_of(" \t") + 1));
  events.push_back({std::string(name), std::max<int64_t>(period.value_or(1), 1)});
  return true;
}

OpreportChoice choose_opreport_event(std::vector<OpreportEvent> events, size_t count_columns,
                                     const std::string& file, const ReadContext& context) {
  if (events.empty()) {
    for (size_t column = 1; column <= count_columns; ++column) {
      events.push_back({count_columns == 1 ? "samples" : fmt::format("column{}", column)});
    }
  }
  if (events.size() > 1 && events.size() != count_columns) {
    throw Error::in_file(file, fmt::format("the header names {} events, but rows have {} counts",
                                           events.size(), count_columns));
  }
  const auto chosen = std::ranges::find_if(events, [&](const OpreportEvent& event) {
    return context.event.empty() || lower_case(event.name) == lower_case(context.event);
  });
  std::string others;
  for (auto event = events.begin(); event != events.end(); ++event) {
    if (event != chosen) others += (others.empty() ? "" : ", ") + event->name;
  }
  if (chosen == events.end()) {
    throw Error::in_file(file, fmt::format("no event '{}'; it has {}", context.event, others));
  }
  if (!others.empty() && context.event.empty() && !context.read_options.all_events) {
    context.diagnostics.note(fmt::format("showing {}; left out: {} (choose with {})", chosen->name,
                                         others, Option::event));
  }
  return {*chosen, static_cast<size_t>(chosen - events.begin()),
          events.size() == 1 ? count_columns : 1};
}

}  // namespace proflens
