// A long value pushes the later ones to the right, so rows are split by words and not by position.
#include "read/text/opreport/layout.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace proflens {
namespace {

constexpr std::array<std::pair<std::string_view, OpreportColumn>, 9> opreport_headings{{
    {"vma ", OpreportColumn::vma},
    {"samples ", OpreportColumn::samples},
    {"% ", OpreportColumn::percent},
    {"cum. samples ", OpreportColumn::skipped},
    {"cum. % ", OpreportColumn::skipped},
    {"linenr info ", OpreportColumn::source},
    {"image name ", OpreportColumn::image},
    {"app name ", OpreportColumn::app},
    {"symbol name ", OpreportColumn::symbol},
}};

bool take_opreport_phrase(std::string_view& text, std::string_view phrase) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  if (!text.starts_with(phrase)) return false;
  text.remove_prefix(phrase.size());
  return true;
}

// Without the remark that follows anonymous memory or a deleted file.
std::string_view take_opreport_image(std::string_view& text) {
  const std::string_view name = take_word(text);
  if (text.starts_with(" (tgid:") || text.starts_with(" (deleted)")) {
    text.remove_prefix(std::min(text.find(')'), text.size() - 1) + 1);
  }
  return name;
}

bool take_opreport_source(std::string_view& text, OpreportRow& row) {
  row.file = {};
  row.line = 0;
  if (take_opreport_phrase(text, "(no location information)")) return true;
  const std::string_view place = take_word(text);
  const size_t colon = place.rfind(':');
  const auto line = parse_integer<uint32_t>(place.substr(colon + 1));
  if (colon == std::string_view::npos || !line) return false;
  row.file = place.substr(0, colon);
  row.line = *line;
  return true;
}

bool take_opreport_percent(std::string_view& text, OpreportCount& count) {
  const std::string_view word = take_word(text);
  const auto percent = parse_decimal(word);
  count.percent = percent.value_or(-1);
  count.decimals = word.size() - std::min(word.find('.'), word.size() - 1) - 1;
  return count.percent >= 0;
}

std::string_view take_opreport_column(std::string_view& text, OpreportColumn column,
                                      OpreportRow& row) {
  switch (column) {
    case OpreportColumn::vma: {
      const auto address = parse_integer<uint64_t>(take_word(text), 16);
      row.address = address.value_or(0);
      return address ? "" : "an address";
    }
    case OpreportColumn::samples:
      row.counts.push_back({parse_integer<int64_t>(take_word(text)).value_or(-1)});
      return row.counts.back().samples >= 0 ? "" : "a count of samples";
    case OpreportColumn::percent:
      return take_opreport_percent(text, row.counts.back()) ? "" : "a percentage";
    case OpreportColumn::skipped: return parse_decimal(take_word(text)) ? "" : "a running total";
    case OpreportColumn::source: return take_opreport_source(text, row) ? "" : "FILE:LINE";
    case OpreportColumn::image:
      row.image = take_opreport_image(text);
      return row.image.empty() ? "an image name" : "";
    case OpreportColumn::app:
      row.app = take_opreport_image(text);
      return row.app.empty() ? "an application name" : "";
    case OpreportColumn::symbol: break;
  }
  row.symbol = trim(text);
  return row.symbol.empty() ? "a symbol name" : "";
}

bool is_opreport_figure(OpreportColumn column) { return column <= OpreportColumn::skipped; }

}  // namespace

std::optional<OpreportLayout> parse_opreport_heading(std::string_view line) {
  std::string spaced = lower_case(line);
  std::ranges::replace(spaced, '|', ' ');
  std::string words;
  for (std::string_view rest = spaced; !trim(rest).empty();) {
    words.append(take_word(rest)).push_back(' ');
  }
  OpreportLayout layout;
  for (std::string_view rest = words; !rest.empty();) {
    const auto* found = std::ranges::find_if(
        opreport_headings, [&](const auto& heading) { return rest.starts_with(heading.first); });
    if (found == opreport_headings.end()) return std::nullopt;
    if (found->second == OpreportColumn::samples) ++layout.count_columns;
    if (found->second == OpreportColumn::percent && layout.count_columns == 0) return std::nullopt;
    layout.columns.push_back(found->second);
    rest.remove_prefix(found->first.size());
  }
  if (layout.count_columns == 0 || layout.columns.size() < 2) return std::nullopt;
  if (is_opreport_figure(layout.columns.back())) layout.columns.push_back(OpreportColumn::image);
  return layout;
}

std::optional<OpreportLayout> infer_opreport_layout(std::string_view row) {
  // After a count, perf script may print an address that has only decimal digits.
  const auto is_percentage = [](std::string_view word) {
    const auto number = parse_decimal(word);
    return number && *number <= 100;
  };
  OpreportLayout layout;
  std::string_view names = row;
  for (std::string_view rest = row;
       parse_integer<uint64_t>(take_word(rest)) && is_percentage(take_word(rest)); names = rest) {
    layout.columns.insert(layout.columns.end(), {OpreportColumn::samples, OpreportColumn::percent});
    ++layout.count_columns;
  }
  const std::string_view first = take_opreport_image(names);
  if (layout.count_columns == 0 || first.empty()) return std::nullopt;
  const bool is_one_name = trim(names).empty() || first.find_first_of("(<:") != first.npos;
  if (!is_one_name) layout.columns.push_back(OpreportColumn::app);
  layout.columns.push_back(is_one_name && is_blank(row.front()) ? OpreportColumn::image
                                                                : OpreportColumn::symbol);
  return layout;
}

std::string_view split_opreport_row(std::string_view line, const OpreportLayout& layout,
                                    OpreportRow& row) {
  row.counts.clear();
  for (const OpreportColumn column : layout.columns) {
    const std::string_view expected = take_opreport_column(line, column, row);
    if (!expected.empty()) return expected;
  }
  // In the last column, an image's path may hold blanks.
  const std::string_view rest = trim(line);
  if (layout.columns.back() == OpreportColumn::image && !rest.empty()) {
    row.image = {row.image.begin(), rest.end()};
  }
  return {};
}

bool is_opreport_detail(std::string_view line, const OpreportLayout& layout) {
  if (!parse_integer<uint64_t>(take_word(line), 16)) return false;
  for (const OpreportColumn column : layout.columns) {
    if (column == OpreportColumn::vma || !is_opreport_figure(column)) continue;
    if (!parse_decimal(take_word(line))) return false;
  }
  take_opreport_phrase(line, "(no location information)");
  if (std::ranges::count(layout.columns, OpreportColumn::source) > 0) take_word(line);
  return trim(line).empty();
}

}  // namespace proflens
