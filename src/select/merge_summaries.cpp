#include <numeric>

#include "model/summary_builder.h"
#include "select/merge.h"
#include "select/renumbering.h"
#include "select/scale.h"

namespace proflens {

void add_summary(Summary& sum, const Summary& other) {
  const CommonMeasure common =
      require_common_measure(sum.measure, sum.file, other.measure, other.file);
  Summary both{.file = sum.file,
               .format = sum.format == other.format ? sum.format : "mixed",
               .measure = common.measure,
               .is_cut_short = sum.is_cut_short || other.is_cut_short,
               .has_self = sum.has_self && other.has_self,
               .has_inclusive = sum.has_inclusive && other.has_inclusive,
               .has_calls = sum.has_calls && other.has_calls,
               .has_nested_calls = sum.has_nested_calls || other.has_nested_calls,
               .period = std::gcd(sum.period, other.period)};
  SummaryBuilder builder(both);
  const auto add = [&](const Summary& part, int64_t unit_factor) {
    // Listings that count samples may have taken them at different rates.
    const int64_t factor = multiply_weight(unit_factor, part.period / both.period);
    add_weight(both.total, multiply_weight(part.total, factor));
    const auto strings = both.strings.intern_all(part.strings);
    const auto entries = copy_table(part.entries, [&](const SummaryEntry& entry) {
      const EntryId id =
          builder.entry({strings[entry.name], strings[entry.file], strings[entry.module],
                         entry.line, entry.address, entry.in_kernel});
      add_weight(both.entries[id].self, multiply_weight(entry.self, factor));
      add_weight(both.entries[id].inclusive, multiply_weight(entry.inclusive, factor));
      both.entries[id].knows_inclusive &= entry.knows_inclusive;
      return id;
    });
    for (const auto& [caller, callee, weight] : part.calls) {
      builder.add_call(entries[caller], entries[callee], multiply_weight(weight, factor));
    }
  };
  add(sum, common.first_factor);
  add(other, common.second_factor);
  sum = std::move(both);
}

}  // namespace proflens
