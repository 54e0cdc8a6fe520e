// The inclusive table of CWP, Chrome OS's fleet profiler: a count for each function.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/cwp.h"
#include "read/named_module.h"
#include "read/text/cwp/cwp_rows.h"

namespace proflens {
namespace {

constexpr double most_fraction = 1.001;  // fractions are rounded

Match detect_cwp_inclusive(Input& input) {
  if (const auto header = peek_table_header(input, cwp::count_column)) {
    return header->find(cwp::function_column) ? Match::certain : Match::possible;
  }
  // Close enough for the reader to say which column is missing.
  const auto header = peek_table_header(input, cwp::function_column);
  return header && header->find(cwp::module_column) ? Match::possible : Match::no;
}

// The rows of one function in one module, added up.
struct ModuleCount {
  EntryId function;
  long double count = 0;
  double fraction = 0;
};

// No total is stated. The heaviest function is a lower bound, and its fraction gives the rest.
long double implied_total(const IdVector<EntryId, long double>& counts,
                          const FlatProfile& flat_profile) {
  const auto heaviest = std::ranges::max_element(counts);
  if (heaviest == counts.end()) return 0;
  const double share =
      flat_profile.entries[id_at<EntryId>(heaviest - counts.begin())].stated_fraction;
  return share > 0 && share < 1 ? *heaviest / share : *heaviest;
}

// One source file in several modules is taken for one function in several programs, unless the sum
// shows that they share stacks. Namesakes without a file may well call one another.
IdVector<EntryId, long double> join_modules(const std::vector<ModuleCount>& parts,
                                            FlatProfile& flat_profile) {
  IdVector<EntryId, ModuleCount> sums(flat_profile.entries.size());
  IdVector<EntryId, ModuleCount> largest(flat_profile.entries.size());
  for (const ModuleCount& part : parts) {
    sums[part.function].count += part.count;
    sums[part.function].fraction += part.fraction;
    if (part.count >= largest[part.function].count) largest[part.function] = part;
  }
  IdVector<EntryId, long double> counts;
  for (const EntryId id : sums.ids()) {
    FlatEntry& entry = flat_profile.entries[id];
    const bool adds_up = sums[id].count == largest[id].count ||
                         (entry.file != StringId{} && sums[id].fraction <= most_fraction);
    entry.knows_inclusive = adds_up || largest[id].fraction >= 1;
    entry.stated_fraction = (adds_up ? sums : largest)[id].fraction;
    counts.add((adds_up ? sums : largest)[id].count);
  }
  return counts;
}

AnyProfile read_cwp_inclusive(Input& input, const ReadContext& context) {
  CwpRows rows(input);
  const DelimitedTable& table = rows.table();
  FlatProfile& flat_profile = rows.flat_profile();
  const size_t name = rows.required_column(cwp::function_column);
  const auto file = rows.optional_column(cwp::file_column);
  const auto module = rows.optional_column(cwp::module_column);
  const auto fraction = rows.optional_column(cwp::fraction_column);

  std::vector<ModuleCount> parts;
  HashMap<std::array<size_t, 2>, size_t> known;
  while (rows.next()) {
    const size_t functions = flat_profile.entries.size();
    const EntryId id = rows.function(table.text(name), file ? table.text(*file) : cwp::unknown);
    const std::string_view path =
        module && table.text(*module) != cwp::unknown ? table.text(*module) : "";
    const StringId module_name = flat_profile.strings.intern(base_name(path));
    if (index_of(id) == functions) {
      flat_profile.entries[id].module = module_name;
      flat_profile.entries[id].in_kernel =
          contains(path, "kernel.kallsyms") || is_kernel_path(path);
    }
    const auto [part, is_new] =
        known.try_emplace({index_of(id), index_of(module_name)}, parts.size());
    if (is_new) parts.push_back({id});
    parts[part->second].count += rows.count();
    if (fraction) parts[part->second].fraction += static_cast<double>(table.number(*fraction));
  }

  const IdVector<EntryId, long double> counts = join_modules(parts, flat_profile);
  const long double total = implied_total(counts, flat_profile);
  rows.finish(total, context.diagnostics);
  if (std::ranges::any_of(flat_profile.entries, [](const FlatEntry& entry) {
        return entry.stated_fraction > most_fraction;
      })) {
    context.diagnostics.warn(input.name() +
                             " has fractions above 1; if they are percentages, write them with %");
  }
  if (!fraction) {
    context.diagnostics.note(input.name() +
                             " has no fractions, so its largest count stands for its total");
  }
  if (const auto unknown =
          std::ranges::count(flat_profile.entries, false, &FlatEntry::knows_inclusive)) {
    context.diagnostics.note(
        fmt::format("{}: {} of the functions have rows in several modules, which may overlap; they "
                    "are ranked by the largest",
                    input.name(), unknown));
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
