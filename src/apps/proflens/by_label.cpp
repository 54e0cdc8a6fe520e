#include "apps/proflens/by_label.h"

#include "cli/flag_values.h"
#include "query/summarize.h"
#include "views/costs/label_values.h"

namespace proflens {

void add_by_label_flag(CommandLine& line, LoadOptions& load) {
  line.option(
      "--by", "LABEL",
      [&load](const std::string& key) {
        load.grouping = {.by = required_text(key), .in_cores = true};
      },
      "Each value of a label apart, such as a store's service, day or week; in average cores where "
      "durations are known");
}

Profile load_by_label(const std::string& path, const LoadOptions& load,
                      const ReadOptions& read_options, Diagnostics& diagnostics) {
  Profile profile =
      Loader(load, diagnostics)
          .load_profile(path, read_options_by_label(read_options, load.grouping.by, is_store(path)))
          .data;
  const double seconds = static_cast<double>(profile.metadata.duration_ns) / 1e9;
  // A store has done this, and a range of time is shorter than the recording.
  if (!is_store(path) && seconds > 0 && load.filters.time_ranges.empty() &&
      is_cpu_time(shown_sample_type(profile))) {
    weigh_in_cores(profile, [&](const Context& /*context*/) { return seconds; });
  }
  return profile;
}

}  // namespace proflens
