#include "apps/fleet/editing.h"
#include "apps/fleet/subcommands.h"

namespace proflens {
namespace {

int run_fleet_relabel(CommandLine& line, Console& console) {
  RewriteRequest request;
  StatedFacts facts;
  std::vector<std::string> dropped;
  add_fact_flags(line, facts, "");
  line.option("--unlabel", "KEY", dropped, "Take this label away; may repeat");
  add_rewrite_flags(line, request, "By itself, change every profile");
  line.parse();
  if (facts.labels.empty() && dropped.empty() && !facts.scale && !facts.recorded &&
      !facts.duration_ns) {
    throw UsageError("say what to change: --label, --unlabel, --scale, --recorded or --duration");
  }

  const Relabelling relabelling{request.choice(), facts, dropped, request.dry_run};
  Store store(request.path, request.jobs);
  const std::vector<CatalogEntry> changed = relabel_profiles(store, relabelling);
  if (request.dry_run) {
    write_table(console.out, entry_table(changed), request.format);
  } else {
    write_counts(console, request.format, {{"relabelled", changed.size()}});
  }
  return exit_success;
}

}  // namespace

const Command fleet_relabel{
    .name = "relabel",
    .summary = "Mend the labels, scale or time of profiles",
    .examples =
        "# Give the profiles of one version another service and scale\n"
        "proflens fleet relabel STORE --where version=1.0 --label service=api --scale 40\n",
    .run = run_fleet_relabel};

}  // namespace proflens
