#include "page/page.h"

#include <algorithm>

#include "query/call_tree/path_profile.h"
#include "render/json.h"
#include "render/markup.h"
#include "render/payload.h"

namespace proflens {

extern const std::string_view page_style;

namespace {

constexpr int page_deflate_level = 6;

struct CellToJson {
  Json operator()(std::monostate /*unknown*/) const { return nullptr; }
  Json operator()(Percent percent) const { return percent.value; }
  Json operator()(const auto& value) const { return value; }
};

}  // namespace

std::string page_text(std::string_view title, std::string_view style, std::string_view script,
                      std::string_view json, std::string_view columns) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{} - proflens</title>
<style>
{}
{}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script id="payload" type="application/octet-stream">{}</script>
<script type="module">
{}</script>
</body>
</html>
)",
                     markup_text(title), page_style, style,
                     packed_payload(json, columns, page_deflate_level), script);
}

Json page_unit_json(const SampleType& sample_type) {
  const auto unit = find_scaled_unit(sample_type.unit);
  std::string_view dimension = sample_type.unit == cores_unit ? cores_unit : "count";
  if (unit) dimension = unit->dimension == Dimension::time ? "time" : "memory";
  return {{"dimension", dimension}, {"factor", units_per_path_weight(sample_type)}};
}

Json page_table_json(const Table& table) {
  const std::vector<Column>& columns = table.columns;
  const auto column_json = [&](const Column& column) -> Json {
    const bool percent = std::ranges::any_of(table.rows, [&](const auto& row) {
      return std::holds_alternative<Percent>(row[&column - columns.data()]);
    });
    return {{"key", column.key}, {"heading", column.heading}, {"percent", percent}};
  };
  const auto row_json = [&](const std::vector<Cell>& row) {
    Json cells;
    for (size_t at = 0; at < row.size(); ++at) {
      Json& cell = cells[columns[at].key] = std::visit(CellToJson{}, row[at]);
      const auto* name = std::get_if<std::string>(&row[at]);
      if (name == nullptr || !columns[at].key.ends_with("function")) continue;
      cell = {{"name", *name}, {"label", label_parts(*name)}};
    }
    return cells;
  };
  return {{"columns", json_array(columns, column_json)},
          {"rows", json_array(table.rows, row_json)}};
}

Json page_notes_json(const PageNotes& notes) {
  const auto flag_json = [](const GivenOption& flag) -> Json {
    return {{"name", spelling_of(flag.option)}, {"value", flag.value}};
  };
  return {{"headline", notes.headline},
          {"caveats", notes.caveats},
          {"flags", json_array(notes.flags, flag_json)},
          {"messages", notes.messages}};
}

}  // namespace proflens
