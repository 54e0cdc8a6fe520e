#include "views/costs/cost_by_label.h"

#include <cmath>

#include "base/text.h"
#include "query/summarize.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

constexpr size_t max_values_in_detail = 10;

struct ValueCosts {
  std::string value;
  Weight weight = 0;
  std::vector<CostRow> rows;
};

Cell share_of_all(const ValueCosts& value, const SampleType& sample_type, Weight total) {
  return cell_if(sample_type.name != own_average_name, Percent{percent_of(value.weight, total)});
}

Table cost_records(const std::vector<ValueCosts>& values, const SampleType& sample_type,
                   Weight total, const CostWords& words) {
  Table table{{{"label"}, {"label_weight"}, {"label_percent"}, {std::string(words.name)}}};
  for (const std::string_view weight : {words.self, words.inclusive}) {
    table.columns.insert(table.columns.end(),
                         {{std::string(weight)}, {fmt::format("{}_percent", weight)}});
  }
  table.columns.push_back({"unit"});
  for (const ValueCosts& value : values) {
    for (const CostRow& row : value.rows) {
      std::vector<Cell>& cells = table.rows.emplace_back();
      cells = {value.value, weight_cell(value.weight, sample_type),
               share_of_all(value, sample_type, total), row.name};
      for (const std::optional<Weight> weight : {std::optional(row.self), row.inclusive}) {
        cells.push_back(weight ? weight_cell(*weight, sample_type) : Cell{});
        cells.push_back(weight ? Percent{percent_of(*weight, value.weight)} : Cell{});
      }
      cells.emplace_back(sample_type.unit);
    }
  }
  return table;
}

void write_cost_text(Output& out, const std::vector<ValueCosts>& values,
                     const SampleType& sample_type, Weight total, std::string_view key,
                     const CostWords& words) {
  const auto in_units = [&](Weight weight) {
    return static_cast<double>(weight) / std::pow(10.0, sample_type.decimals);
  };
  std::vector<double> amounts{in_units(total)};
  for (const ValueCosts& value : values) {
    amounts.push_back(in_units(value.weight));
    if (!value.rows.empty()) amounts.push_back(in_units(value.rows.front().self));
  }
  const AmountFormat text_of(sample_type, amounts);
  const auto name_of_value = [](const ValueCosts& value) {
    return value.value.empty() ? "(none)" : value.value;
  };
  out.print("{} by {}", printable(sample_type.name), printable(key));
  if (sample_type.name != own_average_name) {
    out.print(": {} {}", text_of(in_units(total)),
              sample_type.unit == cores_unit ? "on average" : "in all");
  }
  out.write("\n\n");
  Table totals{{{"", sample_type.name}, {"", "share"}, {"", std::string(key)}}};
  for (const ValueCosts& value : values) {
    totals.rows.push_back({text_of(in_units(value.weight)), share_of_all(value, sample_type, total),
                           name_of_value(value)});
  }
  align_right(totals, 0);
  write_reading_table(out, std::move(totals));

  for (const ValueCosts& value : values) {
    if (value.rows.empty()) continue;
    out.print("\n{}={}\n", printable(key), printable(name_of_value(value)));
    Table table{{{"", std::string(words.self)},
                 {"", fmt::format("{}%", words.self)},
                 {"", std::string(words.inclusive)},
                 {"", fmt::format("{}%", words.inclusive)},
                 {"", std::string(words.name)}}};
    for (const CostRow& row : value.rows) {
      std::vector<Cell>& cells = table.rows.emplace_back();
      for (const std::optional<Weight> weight : {std::optional(row.self), row.inclusive}) {
        cells.push_back(weight ? text_of(in_units(*weight)) : Cell{});
        cells.push_back(weight ? Percent{percent_of(*weight, value.weight)} : Cell{});
      }
      cells.emplace_back(row.name);
    }
    align_right(table, 0);
    align_right(table, 2);
    write_reading_table(out, std::move(table));
  }
  if (values.size() > max_values_in_detail)
    out.print("\nCSV and JSON have the rows of all {} values.\n", values.size());
}

}  // namespace

void write_cost_by_label(Output& out, Profile& profile, std::string_view key,
                         const CostRowsOf& rows_of, const CostWords& words, TableFormat format) {
  const std::vector<LabelValue> values = label_values(profile, key);
  require_label_values(profile, key, values);
  std::vector<ValueCosts> costs;
  for (const LabelValue& value : values) {
    ValueCosts& of_value = costs.emplace_back(ValueCosts{value.value, value.weight});
    if (format == TableFormat::text && costs.size() > max_values_in_detail) continue;
    with_rows_of(profile, value, [&](const Profile& part) { of_value.rows = rows_of(part); });
  }
  const SampleType sample_type = shown_sample_type(profile);
  const Weight total = profile.total(profile.sample_type);
  if (format == TableFormat::text) {
    write_cost_text(out, costs, sample_type, total, key, words);
  } else {
    write_table(out, cost_records(costs, sample_type, total, words), format);
  }
}

}  // namespace proflens
