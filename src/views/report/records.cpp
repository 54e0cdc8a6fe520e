#include "views/report/records.h"

#include <array>

#include "views/report/cells.h"

namespace proflens {
namespace {

Cell record_cell(const ReportInput& input, ReportField field, const FrameOccurrence& occurrence,
                 const Amounts& amounts, Weight total) {
  if (field == ReportField::children && !input.options.children) return {};
  const Weight amount = amounts.of(field);
  if (field == ReportField::samples || field == ReportField::period) return amount;
  if (is_amount(field)) return Percent{percent_of(amount, total)};
  const Context& context = input.profile.contexts[occurrence.context];
  if (field == ReportField::pid || field == ReportField::tid) return int64_t{context.tid};
  if (field == ReportField::cpu) return int64_t{context.cpu};
  return key_text(input, field, occurrence);
}

}  // namespace

Table report_records(const ReportInput& input, const ReportStyle& style,
                     std::span<const ReportTable> tables) {
  constexpr std::array<const char*, index_of(ReportField::srcfile) + 1> keys{
      "children", "self", "sys",  "usr",    "samples", "period", "comm",    "pid",    "tid",
      "parent",   "cpu",  "time", "cgroup", "dso",     "symbol", "srcline", "srcfile"};
  Table records{{{"event"}}};
  for (const ReportColumn& column : style.columns)
    records.columns.push_back({keys[index_of(column.field)]});
  for (const ReportTable& table : tables) {
    for (size_t member = 0; member < table.events.size(); ++member) {
      for (const ReportLine& line : table.lines) {
        const Amounts& amounts = table.entries.amounts(line.entry)[member];
        if (amounts.children == 0 && amounts.samples == 0) continue;
        auto& row = records.rows.emplace_back(1, input.profile.events[table.events[member]].name);
        for (const ReportColumn& column : style.columns) {
          row.push_back(record_cell(input, column.field, table.entries[line.entry].occurrence,
                                    amounts, table.totals[member]));
        }
      }
    }
  }
  return records;
}

}  // namespace proflens
