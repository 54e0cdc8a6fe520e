#include "apps/fleet/editing.h"
#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"

namespace proflens {
namespace {

int run_fleet_compact(CommandLine& line, Console& console) {
  std::string path;
  TableFormat format = TableFormat::text;
  unsigned jobs = 1;
  add_store_argument(line, path);
  add_format_flag(line, format);
  add_jobs_flag(line, jobs);
  line.parse();
  Store store(path, jobs);
  const StoreSize before = measure_store(store);
  compact_store(store);
  const StoreSize after = measure_store(store);
  write_counts(console, format,
               {{"batches_before", before.batches},
                {"batches_after", after.batches},
                {"bytes_before", before.bytes},
                {"bytes_after", after.bytes}});
  return exit_success;
}

}  // namespace

const Command fleet_compact{.name = "compact",
                            .summary = "Join small batches, which saves room and time",
                            .examples =
                                "# Run this after adding many profiles one by one\n"
                                "proflens fleet compact STORE\n",
                            .run = run_fleet_compact};

}  // namespace proflens
