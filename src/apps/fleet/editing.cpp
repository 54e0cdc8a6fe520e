#include "apps/fleet/editing.h"

#include <algorithm>

#include "apps/fleet/store_flags.h"
#include "cli/shared_flags.h"

namespace proflens {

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

Table entry_table(const std::vector<CatalogEntry>& entries) {
  Table table;
  for (const char* name : {"id", "recorded", "scale", "labels", "source"}) {
    table.columns.push_back({name, name});
  }
  for (const CatalogEntry& entry : entries) {
    const ProfileFacts& facts = entry.facts;
    table.rows.push_back({facts.id, time_text(facts.recorded), facts.replicas(),
                          labels_text(facts.labels), facts.source});
  }
  return table;
}

}  // namespace proflens
