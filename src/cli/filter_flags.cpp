#include "cli/filter_flags.h"

#include "cli/flag_values.h"
#include "select/label_filter.h"
#include "select/pattern.h"
#include "select/ranges.h"

namespace proflens {
namespace {

// A repeated flag adds an alternative.
CommandLine::Handler add_filter_pattern(std::string& target) {
  return [&target](const std::string& expression) {
    const FilterPattern checked(required_text(expression));
    target = target.empty() ? expression : "(?:" + target + ")|(?:" + expression + ")";
  };
}

CommandLine::Handler add_label_condition(std::vector<std::string>& target) {
  return [&target](const std::string& condition) {
    check_label_condition(required_text(condition));
    target.push_back(condition);
  };
}

CommandLine::Handler add_task_ids(std::vector<int32_t>& target) {
  return [&target](const std::string& list) {
    for (const int32_t id : parse_integers<int32_t>(list)) target.push_back(id);
  };
}

void add_sample_flags(CommandLine& line, Filters& filters) {
  line.repeatable(
      "--comms", "NAME,...",
      [&filters](const std::string& list) {
        required_text(list);
        for (const auto name : split(list, ',')) filters.comms.emplace_back(name);
      },
      "Only threads of these names");
  line.repeatable("--pid", "PID,...", add_task_ids(filters.pids), "Only these processes");
  line.repeatable("--tid", "TID,...", add_task_ids(filters.tids), "Only these threads");
  line.repeatable(
      "--cpu", "LIST",
      [&filters](const std::string& list) {
        for (const int32_t cpu : parse_cpu_list(list)) filters.cpus.push_back(cpu);
      },
      "Only these CPUs: 0,2-5");
  line.repeatable(
      "--time", "RANGE",
      [&filters](const std::string& text) {
        for (const auto& range : parse_time_ranges(text)) filters.time_ranges.push_back(range);
      },
      "Only this time: START,STOP in seconds, 10%/2 or 0%-10%");
}

}  // namespace

void add_filter_flags(CommandLine& line, LoadOptions& options, SampleFlags sample_flags) {
  Filters& filters = options.filters;
  line.section("Filters");
  line.option("--event", "NAME", options.event, "The event to show (default: the first)");
  line.option("--sample-index,--sample_index", "NAME|N", options.sample_index,
              "The sample type to show, such as alloc_space or samples");
  line.repeatable("--focus", "REGEX", add_filter_pattern(filters.focus),
                  "Only samples with a matching function, file or module in their stack");
  line.repeatable("--ignore", "REGEX", add_filter_pattern(filters.ignore),
                  "Leave out such samples");
  line.repeatable("--hide", "REGEX", add_filter_pattern(filters.hide),
                  "Leave out matching frames; their callers get their weight");
  line.repeatable("--show", "REGEX", add_filter_pattern(filters.show),
                  "Leave out all other frames");
  line.repeatable("--tagfocus", "[KEY=]VALUE", add_label_condition(filters.tag_focus),
                  "Only samples with a label that matches a regex, or a range such as 4kb:1mb");
  line.repeatable("--tagignore", "[KEY=]VALUE", add_label_condition(filters.tag_ignore),
                  "Leave out such samples");
  if (sample_flags == SampleFlags::shared) add_sample_flags(line, filters);
  line.flag("--short-names", options.short_names, "Fold template arguments and parameters");
}

}  // namespace proflens
