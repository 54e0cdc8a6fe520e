#include <fmt/format.h>

#include "apps/proflens/perf/perf_flags.h"
#include "cli/command.h"
#include "cli/shared_flags.h"
#include "perf_data/header_text.h"
#include "read/perf/details/trace_reader.h"

namespace proflens {
namespace {

struct EventListStyle {
  bool rates = false;
  bool attributes = false;
  bool groups = false;
  bool trace_fields = false;
};

std::string event_line(const PerfHeader& header, const PerfEvent& event,
                       const EventListStyle& style) {
  const Attribute& attribute = event.attribute;
  std::string facts;  // each after ", "
  if (style.attributes) {
    facts = attribute_text(attribute, ": ");
  } else if (style.rates) {
    facts =
        fmt::format(", sample_{}={}", attribute.has(AttributeFlag::frequency) ? "freq" : "period",
                    attribute.period);
  }
  if (style.trace_fields && attribute.is_tracepoint())
    facts += fmt::format(", trace_fields: {}", fmt::join(trace_field_names(header, event), ","));
  if (style.trace_fields && !attribute.is_tracepoint()) facts += ", (not a tracepoint)";
  if (!facts.empty()) facts[0] = ':';
  return event.name + facts;
}

std::string group_line(const PerfHeader& header, const PerfEvent& leader) {
  std::vector<std::string_view> names;
  for (const PerfEvent& event : header.events) {
    if (event.group_leader == leader.id) names.push_back(event.name);
  }
  return names.size() < 2 ? leader.name
                          : fmt::format("{}{{{}}}", leader.group_name, fmt::join(names, ","));
}

int run_evlist(CommandLine& line, Console& console) {
  std::string path;
  EventListStyle style;
  add_input_flags(line, path);
  line.flag("-F,--freq", style.rates, "Add how often each was sampled");
  line.flag("-v,--verbose", style.attributes, "Add all that the kernel was asked for");
  line.flag("-g,--group", style.groups, "One line for each group");
  line.flag("--trace-fields", style.trace_fields, "Add the fields of tracepoints");
  add_force_flag(line);
  line.parse();
  if (style.groups && (style.rates || style.attributes || style.trace_fields))
    throw UsageError("--group goes with no other flag");

  const auto header = read_perf_header(path, {}, false, console.diagnostics);
  for (const PerfEvent& event : header->events) {
    if (style.groups && event.group_leader != no_id<EventId> && event.group_leader != event.id)
      continue;
    console.out.print("{}\n", printable(style.groups ? group_line(*header, event)
                                                     : event_line(*header, event, style)));
  }
  return exit_success;
}

}  // namespace

extern const Command evlist_command{.name = "evlist",
                                    .summary = "List the events of a recording",
                                    .examples =
                                        "# The events, with the settings they were recorded with\n"
                                        "proflens evlist -v perf.data\n",
                                    .run = run_evlist};

}  // namespace proflens
