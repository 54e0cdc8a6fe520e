// The inclusive table of CWP, Chrome OS's fleet profiler: a count for each function.
#include <fmt/core.h>

#include <algorithm>
#include <map>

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
  long double count = 0;
  double fraction = 0;
};

// By function and module. Few functions are in a second one, so the first has its sums elsewhere.
using FurtherModules = std::map<std::pair<EntryId, StringId>, ModuleCount>;

// A table has few modules, and names each in many rows.
class ModuleCells {
 public:
  struct Named {
    StringId name{};
    bool in_kernel = false;
  };

  Named of(std::string_view path, StringPool& strings) {
    const StringId id = paths_.intern(path == cwp::unknown ? "" : path);
    if (index_of(id) == modules_.size()) {
      modules_.add({.name = strings.intern(base_name(path)),
                    .in_kernel = contains(path, "kernel.kallsyms") || is_kernel_path(path)});
    }
    return modules_[id];
  }

 private:
  StringPool paths_;
  IdVector<StringId, Named> modules_{Named{}};  // a pool begins with the empty string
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
void join_modules(const FurtherModules& further, IdVector<EntryId, long double>& counts,
                  FlatProfile& flat_profile) {
  for (auto part = further.begin(); part != further.end();) {
    const EntryId id = part->first.first;
    FlatEntry& entry = flat_profile.entries[id];
    ModuleCount sum{counts[id], entry.stated_fraction};
    ModuleCount largest = sum;
    for (; part != further.end() && part->first.first == id; ++part) {
      sum.count += part->second.count;
      sum.fraction += part->second.fraction;
      if (part->second.count >= largest.count) largest = part->second;
    }
    const bool adds_up =
        sum.count == largest.count || (entry.file != StringId{} && sum.fraction <= most_fraction);
    entry.knows_inclusive = adds_up || largest.fraction >= 1;
    entry.stated_fraction = (adds_up ? sum : largest).fraction;
    counts[id] = (adds_up ? sum : largest).count;
  }
}

AnyProfile read_cwp_inclusive(Input& input, const ReadContext& context) {
  CwpRows rows(input);
  const DelimitedTable& table = rows.table();
  FlatProfile& flat_profile = rows.flat_profile();
  const size_t name = rows.required_column(cwp::function_column);
  const auto file = table.header().find(cwp::file_column);
  const auto module = table.header().find(cwp::module_column);
  const auto fraction = table.header().find(cwp::fraction_column);
  if (fraction) rows.required_column(cwp::fraction_column);

  IdVector<EntryId, long double> counts;
  FurtherModules further;
  ModuleCells modules;
  while (rows.next()) {
    const std::string_view path = file ? table.text(*file) : "";
    const std::string_view module_path = module ? table.text(*module) : "";
    if (path.empty() && module_path.empty() && rows.leave_out_if_total(table.text(name))) continue;
    const EntryId id = rows.function(table.text(name), path);
    const auto named = modules.of(module_path, flat_profile.strings);
    FlatEntry& entry = flat_profile.entries[id];
    if (index_of(id) == counts.size()) {
      counts.add(0);
      entry.module = named.name;
      entry.in_kernel = named.in_kernel;
    }
    ModuleCount* other = named.name == entry.module ? nullptr : &further[{id, named.name}];
    (other != nullptr ? other->count : counts[id]) += rows.count();
    (other != nullptr ? other->fraction : entry.stated_fraction) +=
        fraction ? static_cast<double>(table.number(*fraction)) : 0;
  }

  join_modules(further, counts, flat_profile);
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
