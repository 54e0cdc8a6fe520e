#include "apps/fleet/store_flags.h"

#include "cli/shared_flags.h"

namespace proflens {

void add_store_argument(CommandLine& line, std::string& path) {
  line.positional("STORE", path, "The store's directory");
  line.after_parse([&path] {
    if (path.empty()) throw UsageError("name the store's directory");
  });
}

void add_question_flags(CommandLine& line, StoreQuery& question) {
  add_store_argument(line, question.path);
  add_store_flags(line, question.selection);
  line.option("--event", "NAME", question.series.event,
              "The event to count (default: each profile's first)");
  line.option("--sample-index,--sample_index", "NAME|N", question.series.sample_index,
              "The sample type to count, such as alloc_space or samples");
  add_jobs_flag(line, question.jobs);
}

}  // namespace proflens
