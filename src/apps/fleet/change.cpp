// The subcommands that change a store.
#include <algorithm>

#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"
#include "fleet/add.h"
#include "fleet/file_list.h"
#include "fleet/rewrite.h"

namespace proflens {
namespace {

void add_fact_flags(CommandLine& line, StatedFacts& facts, const std::string& usual_time) {
  line.repeatable(
      "--label", "KEY=VALUE", [&facts](const std::string& text) { facts.add_label(text); },
      "A label for --where and --by; may repeat");
  line.option(
      "--scale", "N", [&facts](const std::string& text) { facts.set_scale(text); },
      "How many replicas each profile stands for");
  const auto recorded = std::make_shared<std::optional<std::string>>();
  line.option("--recorded", "TIME", *recorded, "When they were recorded" + usual_time);
  line.option(
      "--duration", "SECONDS", [&facts](const std::string& text) { facts.set_duration(text); },
      "For how long, if not from their first sample to their last");
  line.after_parse([&facts, recorded] {
    if (*recorded) facts.recorded = parse_period("--recorded", **recorded).first;
  });
}

// What `remove` and `relabel` share.
struct RewriteRequest {
  std::string path;
  std::vector<std::string> ids;
  StoreSelection selection;
  bool all = false;
  bool dry_run = false;
  TableFormat format = TableFormat::text;
  unsigned jobs = 1;

  ProfileChoice choice() const { return {ProfileFilter(selection), ids}; }
};

void add_rewrite_flags(CommandLine& line, RewriteRequest& request,
                       const std::string& help_for_all) {
  add_store_argument(line, request.path);
  line.positional("ID", request.ids, "As `fleet list` shows them, or their first 6 or more digits");
  add_store_flags(line, request.selection);
  line.flag("--all", request.all, help_for_all);
  line.flag("--dry-run", request.dry_run, "List those profiles, and change nothing");
  add_format_flag(line, request.format);
  add_jobs_flag(line, request.jobs);
  line.after_parse([&request] {
    if (request.ids.empty() && request.selection.empty() && !request.all)
      throw UsageError("give ids, --where, --since, --until or --all");
    for (const std::string& id : request.ids) {
      if (id.size() < 6) throw UsageError("'" + id + "' is too short for an id");
    }
  });
}

void write_counts(Console& console, TableFormat format,
                  const std::vector<std::pair<std::string, int64_t>>& counts) {
  Table table{.rows = {{}}};
  for (const auto& [key, count] : counts) {
    table.columns.push_back({key, key});
    std::ranges::replace(table.columns.back().heading, '_', ' ');
    table.rows[0].emplace_back(count);
  }
  write_table(console.out, table, format);
}

int run_fleet_add(CommandLine& line, Console& console) {
  std::string path;
  std::vector<std::string> files;
  std::vector<std::string> lists;
  StatedFacts facts;
  AddRequest request;
  TableFormat format = TableFormat::text;
  add_store_argument(line, path);
  line.positional("FILE", files, "Profiles in any format; - for standard input");
  line.allow_url(files);
  line.option("--files-from", "LIST", lists,
              "Also the files that LIST names, one a line, each perhaps with KEY=VALUE words; or a "
              "CSV table with a column `file`");
  add_fact_flags(line, facts, " (default: what each says, else its file's time)");
  line.flag(
      "--replace", request.replaces,
      "Read files that the store has again; labels, scale, time and duration stay unless given");
  add_format_flag(line, format);
  add_load_flags(line, request.load);
  request.load.inlines_spare_listings = true;
  line.parse();
  if (!request.load.selection.empty()) {
    throw UsageError("--where, --since and --until read a store; --label and --recorded fill one");
  }
  if (files.empty() && lists.empty()) throw UsageError("name the profiles to add");
  for (const std::string& file : files) request.files.push_back({file, facts});
  for (const std::string& list : lists)
    std::ranges::move(read_file_list(list, facts), std::back_inserter(request.files));
  if (std::ranges::count(request.files, "-", &AddedFile::path) + std::ranges::count(lists, "-") >
      1) {
    throw UsageError("standard input can be read only once");
  }

  Store::create(path);
  Store store(path, request.load.jobs);
  const AddOutcome outcome = add_profiles(store, request, console.diagnostics);
  std::vector<std::pair<std::string, int64_t>> counts{{"added", outcome.added},
                                                      {"already_present", outcome.already_present},
                                                      {"rejected", outcome.rejected}};
  if (request.replaces) counts.emplace_back("replaced", outcome.replaced);
  write_counts(console, format, counts);
  return outcome.rejected == 0 ? exit_success : exit_bad_input;
}

Table entry_table(const std::vector<CatalogEntry>& entries) {
  Table table;
  for (const char* name : {"id", "recorded", "scale", "labels", "source"}) {
    table.columns.push_back({name, name});
  }
  for (const CatalogEntry& entry : entries) {
    const ProfileFacts& facts = entry.facts;
    table.rows.push_back({facts.id, time_text(facts.recorded),
                          static_cast<double>(static_cast<int64_t>(facts.scale)) / 1000,
                          labels_text(facts.labels), facts.source});
  }
  return table;
}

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

const Command fleet_add{
    .name = "add",
    .summary = "Symbolize profiles and add them, making the store if need be",
    .examples =
        "# Add profiles of one service\n"
        "proflens fleet add STORE *.data --label service=web --label version=1.2\n"
        "# Add one that stands for 40 replicas\n"
        "proflens fleet add STORE cpu.pb.gz --label service=api --scale 40\n",
    .run = run_fleet_add};
const Command fleet_remove{.name = "remove",
                           .summary = "Delete profiles, by id, label or time",
                           .examples =
                               "# See what would go, and then delete it\n"
                               "proflens fleet remove STORE --until 2025-12-31 --dry-run\n"
                               "proflens fleet remove STORE --until 2025-12-31\n",
                           .run = run_fleet_remove};
const Command fleet_relabel{
    .name = "relabel",
    .summary = "Mend the labels, scale or time of profiles",
    .examples =
        "# Give the profiles of one version another service and scale\n"
        "proflens fleet relabel STORE --where version=1.0 --label service=api --scale 40\n",
    .run = run_fleet_relabel};
const Command fleet_compact{.name = "compact",
                            .summary = "Join small batches, which saves room and time",
                            .examples =
                                "# Run this after adding many profiles one by one\n"
                                "proflens fleet compact STORE\n",
                            .run = run_fleet_compact};

}  // namespace proflens
