#include "page/page.h"

#include <libdeflate.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <memory>

#include "render/markup.h"

namespace proflens {

extern const std::string_view page_style;

namespace {

constexpr int page_deflate_level = 6;

// Base 64 has no character that could end the element, whatever names the data holds.
std::string packed_payload(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(page_deflate_level), &libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string deflated(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  deflated.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                           deflated.data(), deflated.size()));
  std::string text(base64::encoded_size(deflated.size()), '\0');
  base64::encode(text.data(), deflated.data(), deflated.size());
  return text;
}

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

std::string page_table_json(const PageTable& table) {
  const auto column_json = [&table](const Column& column) {
    const size_t index = &column - table.table.columns.data();
    const bool percent = std::ranges::any_of(table.table.rows, [index](const auto& row) {
      return std::holds_alternative<Percent>(row[index]);
    });
    return fmt::format(R"({{"key":{},"heading":{},"percent":{}}})", json_string(column.key),
                       json_string(column.heading), percent);
  };
  Output rows_json;
  write_table(rows_json, table.table, TableFormat::json);
  return fmt::format(R"({{"title":{},"columns":{},"rows":{},"sortable":{}}})",
                     json_string(table.title), json_list(table.table.columns, column_json),
                     rows_json.text(), table.sortable);
}

}  // namespace proflens
