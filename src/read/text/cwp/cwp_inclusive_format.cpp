// The inclusive table of CWP, Chrome OS's fleet profiler: a count for each function.
#include <algorithm>

#include "base/text.h"
#include "model/cwp.h"
#include "read/text/cwp/cwp_rows.h"

namespace proflens {
namespace {

Match detect_cwp_inclusive(Input& input) {
  if (const auto header = peek_table_header(input, cwp::count_column)) {
    return header->find(cwp::function_column) ? Match::certain : Match::possible;
  }
  // Close enough for the reader to say which column is missing.
  const auto header = peek_table_header(input, cwp::function_column);
  return header && header->find(cwp::module_column) ? Match::possible : Match::no;
}

AnyProfile read_cwp_inclusive(Input& input, const ReadContext& context) {
  CwpRows rows(input);
  const DelimitedTable& table = rows.table();
  FlatProfile& flat_profile = rows.flat_profile();
  const size_t name = rows.required_column(cwp::function_column);
  const auto file = rows.optional_column(cwp::file_column);
  const auto module = rows.optional_column(cwp::module_column);
  const auto fraction = rows.optional_column(cwp::fraction_column);

  IdVector<EntryId, long double> counts;
  while (rows.next()) {
    const EntryId id = rows.function(table.text(name), file ? table.text(*file) : cwp::unknown);
    FlatEntry& entry = flat_profile.entries[id];
    if (index_of(id) == counts.size()) {
      counts.add(0);
      if (module && table.text(*module) != cwp::unknown) {
        entry.module = flat_profile.strings.intern(base_name(table.text(*module)));
        entry.in_kernel = contains(table.text(*module), "kernel.kallsyms");
      }
    }
    counts[id] += rows.count();
    if (fraction) entry.stated_fraction += static_cast<double>(table.number(*fraction));
  }

  // No total is stated. The heaviest function is a lower bound, and its fraction gives the rest.
  long double total = 0;
  if (const auto heaviest = std::ranges::max_element(counts); heaviest != counts.end()) {
    const double share =
        flat_profile.entries[id_at<EntryId>(heaviest - counts.begin())].stated_fraction;
    total = share > 0 && share < 1 ? *heaviest / share : *heaviest;
  }
  rows.finish(total, context.diagnostics);
  if (std::ranges::any_of(flat_profile.entries,
                          [](const FlatEntry& entry) { return entry.stated_fraction > 1.001; })) {
    context.diagnostics.warn(input.name() +
                             " has fractions above 1; if they are percentages, write them with %");
  }
  if (!fraction) {
    context.diagnostics.note(input.name() +
                             " has no fractions, so its largest count stands for its total");
  }
  for (const EntryId id : counts.ids())
    flat_profile.entries[id].inclusive = rows.weight_of(counts[id]);
  flat_profile.total = rows.weight_of(total);
  flat_profile.has_inclusive = true;
  return std::move(flat_profile);
}

}  // namespace

extern const Format cwp_inclusive_format{.name = "cwp-inclusive",
                                         .detect = detect_cwp_inclusive,
                                         .read = read_cwp_inclusive,
                                         .is_typed = true};

}  // namespace proflens
