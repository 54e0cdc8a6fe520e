#include "views/report/records.h"

#include "views/report/cells.h"

namespace proflens {
namespace {

Cell record_cell(const ReportInput& input, ReportField field, const FrameOccurrence& occurrence,
                 const Amounts& amounts, Weight total) {
  if (field == ReportField::children && !input.options.children) return {};
  const FieldSpec& spec = spec_of(field);
  if (spec.kind == FieldKind::count) return amounts.of(field);
  if (spec.kind == FieldKind::percentage) return Percent{percent_of(amounts.of(field), total)};
  if (spec.number_at != nullptr) return spec.number_at(input.keys, occurrence);
  return key_text(input, field, occurrence);
}

}  // namespace

Table report_records(const ReportInput& input, const ReportStyle& style,
                     std::span<const ReportTable> tables) {
  Table records{{{"event"}}};
  for (const ReportColumn& column : style.columns)
    records.columns.push_back({std::string(spec_of(column.field).record_name)});
  for (const ReportTable& table : tables) {
    for (size_t event_index = 0; event_index < table.events.size(); ++event_index) {
      for (const ReportLine& line : table.lines) {
        const Amounts& amounts = table.entries.amounts(line.entry)[event_index];
        if (amounts.children == 0 && amounts.samples == 0) continue;
        auto& row =
            records.rows.emplace_back(1, input.profile.events[table.events[event_index]].name);
        for (const ReportColumn& column : style.columns) {
          row.push_back(record_cell(input, column.field, table.entries[line.entry].occurrence,
                                    amounts, table.totals[event_index]));
        }
      }
    }
  }
  return records;
}

}  // namespace proflens
