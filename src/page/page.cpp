#include "page/page.h"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "io/compression.h"
#include "render/json.h"
#include "render/markup.h"

namespace proflens {

extern const std::string_view page_style;

namespace {

constexpr int page_deflate_level = 6;

// Base 64 has no character that could end the element, whatever names the data holds.
std::string packed_payload(std::string_view bytes) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const std::string deflated = zlib_compress(bytes, page_deflate_level);
  std::string text((deflated.size() + 2) / 3 * 4, '=');
  std::copy(Base64(deflated.data()), Base64(deflated.data() + deflated.size()), text.begin());
  return text;
}

struct CellToJson {
  Json operator()(std::monostate /*unknown*/) const { return nullptr; }
  Json operator()(Percent percent) const { return percent.value; }
  Json operator()(const auto& value) const { return value; }
};

}  // namespace

std::string page_text(std::string_view title, std::string_view style, std::string_view script,
                      std::string_view json, std::string_view numbers) {
  std::string payload(json);
  payload.resize(payload.size() / 8 * 8 + 7, ' ');  // so that the numbers are aligned
  payload.append(1, '\0').append(numbers);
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
                     markup_text(title), page_style, style, packed_payload(payload), script);
}

Json page_table_json(const PageTable& table) {
  const std::vector<Column>& columns = table.table.columns;
  const auto column_json = [&](const Column& column) -> Json {
    const bool percent = std::ranges::any_of(table.table.rows, [&](const auto& row) {
      return std::holds_alternative<Percent>(row[&column - columns.data()]);
    });
    return {{"key", column.key}, {"heading", column.heading}, {"percent", percent}};
  };
  const auto row_json = [&](const std::vector<Cell>& row) {
    Json cells;
    for (size_t at = 0; at < row.size(); ++at)
      cells[columns[at].key] = std::visit(CellToJson{}, row[at]);
    return cells;
  };
  return {{"title", table.title},
          {"columns", json_array(columns, column_json)},
          {"rows", json_array(table.table.rows, row_json)},
          {"sortable", table.sortable}};
}

}  // namespace proflens
