#include "cli/command.h"
#include "cli/pager.h"
#include "cli/shared_flags.h"
#include "load/timed_input.h"
#include "views/timeline/timeline_text.h"

namespace proflens {
namespace {

constexpr size_t min_timeline_width = 50;
constexpr size_t max_timeline_width = 2000;

int run_timeline(CommandLine& line, Console& console) {
  std::string path;
  LoadOptions options;
  TimelineStyle style{.width = terminal_width(TimelineStyle{}.width)};
  TableFormat format = TableFormat::text;
  add_input_flags(line, path);
  line.option("--threads", "N", style.max_threads,
              "Draw the N busiest threads; 0 for all (default: 12)");
  line.option(row_limit_flags, "N", style.max_groups,
              "Describe the episodes of N functions; 0 for all (default: 5)");
  line.option("--width", "N", style.width, "Columns to fill (default: the terminal's, or 80)");
  add_format_flag(line, format);
  add_load_flags(line, options);
  line.parse();
  if (style.width < min_timeline_width || style.width > max_timeline_width)
    throw UsageError("--width must be from 50 to 2000");
  const TimelineStyle usual{.width = terminal_width(TimelineStyle{}.width)};
  if (format != TableFormat::text && style != usual) {
    throw UsageError("--threads, -n and --width shape the text; CSV and JSON have every episode");
  }

  const Profile profile =
      load_timed_profile(path, options, episode_read_options(), console.diagnostics);
  const std::vector<EpisodeGroup> groups = find_episodes(profile, options.jobs);
  if (format == TableFormat::text) {
    write_timeline(console.out, profile, groups, style);
  } else {
    write_table(console.out, episode_table(profile, groups), format);
  }
  return exit_success;
}

}  // namespace

extern const Command timeline_command{
    .name = "timeline",
    .summary = "What each thread did when, and the spans that differ from the rest",
    .examples =
        "# Each thread over time, and any stalls\n"
        "proflens timeline perf.data\n"
        "# Only the first half of the recording\n"
        "proflens timeline perf.data --time 0%-50%\n",
    .run = run_timeline};

}  // namespace proflens
