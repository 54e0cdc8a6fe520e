#include "views/report/records.h"

#include "base/text.h"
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
  std::string text = entry_key_text(input, field, occurrence, amounts.samples);
  if (spec.details == KeyDetails::label && text.empty()) return {};
  // Text has the level before a name, and blanks that are only layout.
  constexpr size_t mark_width = 4;
  if (spec.text_at != nullptr && text.size() > mark_width && text[0] == '[' && text[2] == ']')
    text.erase(0, mark_width);
  if (spec.text_at == nullptr || spec.details == KeyDetails::none) return text;
  if (const auto number = parse_integer<int64_t>(text);
      number && std::to_string(*number) == text && spec.fit == FieldFit::pad_or_cut)
    return *number;
  return std::string(trim(text));
}

}  // namespace

Table report_records(const ReportInput& input, const ReportStyle& style,
                     std::span<const ReportTable> tables) {
  Table records{{{"event"}}};
  for (const ReportColumn& column : style.columns)
    records.columns.push_back({std::string(input.options.record_name_of(column.field))});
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
