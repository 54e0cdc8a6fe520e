// The subcommands that change a store.
#include <algorithm>
#include <cmath>

#include "apps/fleet/subcommands.h"
#include "cli/shared_flags.h"
#include "fleet/add.h"
#include "fleet/rewrite.h"
#include "io/line_reader.h"

namespace proflens {
namespace {

void add_profile_label(const std::string& text, ProfileLabels& labels) {
  const size_t equals = text.find('=');
  const std::string_view key = trim(std::string_view(text).substr(0, equals));
  if (equals == std::string::npos || key.empty() || key.ends_with('!')) {
    throw UsageError("'" + text + "' is not KEY=VALUE");
  }
  if (key == "day") throw UsageError("'day' is taken: --recorded sets it");
  const std::string_view value = trim(std::string_view(text).substr(equals + 1));
  if (value.empty()) throw UsageError("'" + text + "' has no value");
  if (!labels.emplace(as_utf8(key), as_utf8(value)).second) {
    throw UsageError("'" + std::string(key) + "' is given twice");
  }
}

Thousandths parse_scale(const std::string& text) {
  const double thousandths = parse_decimal(text).value_or(0) * 1000;
  const double whole = std::round(thousandths);
  if (whole < 1 || whole >= 1e12 || std::abs(thousandths - whole) > 1e-3) {
    throw UsageError("'" + text + "' is not from 0.001 to 999999999, with at most three decimals");
  }
  return Thousandths{static_cast<int64_t>(whole)};
}

void append_listed_files(const std::string& list, std::vector<std::string>& files) {
  Input input = Input::open(list);
  LineReader lines(input);
  while (const auto line = lines.next()) {
    if (!trim(*line).empty()) files.emplace_back(trim(*line));
  }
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
  std::vector<std::string> lists;
  AddRequest request;
  TableFormat format = TableFormat::text;
  add_store_argument(line, path);
  line.positional("FILE", request.files, "Profiles in any format; - for standard input");
  line.allow_url(request.files);
  line.option("--files-from", "LIST", lists, "Also the files that LIST names, one a line");
  line.repeatable(
      "--label", "KEY=VALUE",
      [&](const std::string& text) { add_profile_label(text, request.labels); },
      "A label for --where; may repeat");
  line.option(
      "--scale", "N", [&](const std::string& text) { request.scale = parse_scale(text); },
      "How many replicas, or how much more time, each profile stands for (default: 1)");
  std::optional<std::string> recorded;
  line.option("--recorded", "TIME", recorded,
              "When they were recorded, in UTC (default: what each says, else its file's time)");
  line.flag("--replace", request.replaces,
            "Read files that the store has again; labels, scale and time stay unless given");
  add_format_flag(line, format);
  add_load_flags(line, request.load);
  request.load.inlines_spare_listings = true;
  line.parse();
  if (recorded) request.recorded = parse_period("--recorded", *recorded).first;
  if (!request.load.selection.empty()) {
    throw UsageError("--where, --since and --until read a store; --label and --recorded fill one");
  }
  if (request.files.empty() && lists.empty()) throw UsageError("name the profiles to add");
  for (const std::string& list : lists) append_listed_files(list, request.files);
  if (std::ranges::count(request.files, "-") + std::ranges::count(lists, "-") > 1) {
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

Table removal_table(const std::vector<CatalogEntry>& entries) {
  Table table;
  for (const char* name : {"id", "recorded", "labels", "source"}) {
    table.columns.push_back({name, name});
  }
  for (const CatalogEntry& entry : entries) {
    const ProfileFacts& facts = entry.facts;
    table.rows.push_back(
        {facts.id, time_text(facts.recorded), labels_text(facts.labels), facts.source});
  }
  return table;
}

int run_fleet_remove(CommandLine& line, Console& console) {
  std::string path;
  std::vector<std::string> ids;
  StoreSelection selection;
  bool all = false;
  bool dry_run = false;
  TableFormat format = TableFormat::text;
  unsigned jobs = 1;
  add_store_argument(line, path);
  line.positional("ID", ids, "As `fleet list` shows them, or their first 6 or more digits");
  add_store_flags(line, selection);
  line.flag("--all", all, "Allow a removal that empties the store; by itself, remove everything");
  line.flag("--dry-run", dry_run, "List what would be removed, and change nothing");
  add_format_flag(line, format);
  add_jobs_flag(line, jobs);
  line.parse();
  if (ids.empty() && selection.empty() && !all) {
    throw UsageError("give ids, --where, --since, --until or --all");
  }
  for (const std::string& id : ids) {
    if (id.size() < 6) throw UsageError("'" + id + "' is too short for an id");
  }
  const Removal removal{.filter = ProfileFilter(selection), .ids = ids, .may_empty_store = all};
  Store store(path, jobs);
  if (dry_run) {
    write_table(console.out, removal_table(preview_removal(store, removal)), format);
  } else {
    write_counts(console, format, {{"removed", remove_profiles(store, removal)}});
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
  const StoreSize before = sample_type_store(store);
  compact_store(store);
  const StoreSize after = sample_type_store(store);
  write_counts(console, format,
               {{"batches_before", before.batches},
                {"batches_after", after.batches},
                {"bytes_before", before.bytes},
                {"bytes_after", after.bytes}});
  return exit_success;
}

}  // namespace

const Command fleet_add{"add", "Symbolize profiles and add them, making the store if need be",
                        "proflens fleet add STORE *.data --label service=web --label version=1.2",
                        run_fleet_add};
const Command fleet_remove{"remove", "Delete profiles, by id, label or time",
                           "proflens fleet remove STORE --until 2025-12-31", run_fleet_remove};
const Command fleet_compact{"compact", "Join small batches, which saves room and time",
                            "proflens fleet compact STORE", run_fleet_compact};

}  // namespace proflens
