// What the commands that change a store share: their flags, and how they tell what they did.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"
#include "fleet/rewrite.h"
#include "load/store/store.h"
#include "render/table.h"

namespace proflens {

// --label, --scale, --recorded and --duration. `usual_time` ends the help of --recorded.
void add_fact_flags(CommandLine& line, StatedFacts& facts, const std::string& usual_time);

// The profiles that `remove` or `relabel` is to act on.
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

void add_rewrite_flags(CommandLine& line, RewriteRequest& request, const std::string& help_for_all);

// One row, with a column for each name.
void write_counts(Console& console, TableFormat format,
                  const std::vector<std::pair<std::string, int64_t>>& counts);
// What --dry-run lists.
Table entry_table(const std::vector<CatalogEntry>& entries);

}  // namespace proflens
