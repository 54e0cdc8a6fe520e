#include "apps/fleet/editing.h"
#include "apps/fleet/subcommands.h"

namespace proflens {
namespace {

int run_fleet_remove(CommandLine& line, Console& console) {
  RewriteRequest request;
  add_rewrite_flags(line, request,
                    "Allow a removal that empties the store; by itself, remove everything");
  line.parse();

  const Removal removal{.choice = request.choice(), .may_empty_store = request.all};
  Store store(request.path, request.jobs);
  if (request.dry_run) {
    write_table(console.out, entry_table(preview_removal(store, removal)), request.format);
  } else {
    write_counts(console, request.format, {{"removed", remove_profiles(store, removal)}});
  }
  return exit_success;
}

}  // namespace

const Command fleet_remove{.name = "remove",
                           .summary = "Delete profiles, by id, label or time",
                           .examples =
                               "# See what would go, and then delete it\n"
                               "proflens fleet remove STORE --until 2025-12-31 --dry-run\n"
                               "proflens fleet remove STORE --until 2025-12-31\n",
                           .run = run_fleet_remove};

}  // namespace proflens
