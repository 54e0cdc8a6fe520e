#include "render/facts.h"

#include "base/text.h"
#include "render/weight_text.h"

namespace proflens {

void Facts::add(std::string_view section, std::string_view name, std::string_view fact,
                Cell value) {
  table_.rows.push_back(
      {std::string(section), std::string(name), std::string(fact), std::move(value)});
}

void Facts::add_total(std::string_view event, const SampleType& sample_type, Weight total) {
  const bool is_plain = sample_type.unit.empty() || sample_type.unit == "count";
  const std::string fact = is_plain ? sample_type.name : sample_type.name + '_' + sample_type.unit;
  add("event", event, fact, weight_cell(total, sample_type));
}

void Facts::write(Output& out, TableFormat format) const {
  if (format != TableFormat::text) {
    write_table(out, table_, format);
    return;
  }
  std::string subject;
  for (const auto& row : table_.rows) {
    const std::string about = cell_text(row[0]) + ' ' + cell_text(row[1]);
    if (about != subject) out.print("{}\n", trim(subject = about));
    out.print("  {:<16} {}\n", cell_text(row[2]), cell_text(row[3]));
  }
}

}  // namespace proflens
