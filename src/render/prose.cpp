#include "render/prose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/hash.h"
#include "base/text.h"
#include "model/function_label.h"

namespace proflens {
namespace {

constexpr size_t max_hint_letters = 16;

size_t letters_in(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// The first word of `name` in which it differs from `other`, without its namespaces.
std::string_view differing_word(std::string_view name, std::string_view other) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == ':' || letter >= 0x80;
  };
  size_t begin = std::ranges::mismatch(name, other).in1 - name.begin();
  while (begin > 0 && in_word(name[begin - 1])) --begin;
  while (begin < name.size() && !in_word(name[begin])) ++begin;
  size_t end = begin;
  while (end < name.size() && in_word(name[end])) ++end;
  std::string_view word = name.substr(begin, end - begin);
  if (const size_t scope = word.rfind("::"); scope != std::string_view::npos) {
    word.remove_prefix(scope + 2);
  }
  return word;
}

std::string hint_against(const NamedFunction& function, const NamedFunction& other) {
  if (function.name != other.name) {
    return name_within(differing_word(function.name, other.name), max_hint_letters);
  }
  const std::string_view base = base_name(function.file);
  return name_within(
      base != base_name(other.file) ? base : differing_word(function.file, other.file),
      max_hint_letters);
}

}  // namespace

std::string in_backticks(std::string_view name) { return '`' + printable(name) + '`'; }

std::string markdown_code(std::string_view text) {
  const std::string body = printable(text);
  std::string fence = "`";
  while (contains(body, fence)) fence += '`';
  const std::string_view pad = fence.size() > 1 ? " " : "";
  return text.empty() ? "" : fmt::format("{0}{1}{2}{1}{0}", fence, pad, body);
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed_in_words(std::span<const std::string> items) {
  std::string text;
  for (size_t at = 0; at < items.size(); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  return text;
}

std::string rounded_figure(double figure) {
  const double size = std::abs(figure);
  const int decimals =
      size == 0 || size >= 9.95 ? 0 : 1 - static_cast<int>(std::floor(std::log10(size)));
  return fmt::format("{:.{}f}", figure, decimals);
}

std::string wrapped(std::string_view sentence, size_t width) {
  const size_t indent = std::min(sentence.find_first_not_of(' '), sentence.size());
  std::string text(indent, ' ');
  size_t column = indent;
  for (const std::string_view word : split(sentence.substr(indent), ' ')) {
    if (text.size() > indent) {
      const bool fits = column + 1 + letters_in(word) <= width;
      text += fits ? " " : '\n' + std::string(indent + 2, ' ');
      column = fits ? column + 1 : indent + 2;
    }
    text += word;
    column += letters_in(word);
  }
  return text + '\n';
}

std::vector<std::string> distinct_labels(std::span<const NamedFunction> functions, size_t room) {
  std::vector<std::string> labels;
  HashMap<std::string, std::vector<size_t>> alike;
  for (const NamedFunction& function : functions) {
    labels.push_back(name_within(function.name, static_cast<ptrdiff_t>(room)));
    alike[function_label(function.name).text()].push_back(labels.size() - 1);
  }
  for (const auto& [label, group] : alike) {
    const auto is_whole_and_own = [&](size_t at) {
      return labels[at] == functions[at].name && std::ranges::count(labels, labels[at]) == 1;
    };
    if (group.size() == 1 || std::ranges::all_of(group, is_whole_and_own)) continue;
    for (const size_t at : group) {
      const size_t other = at == group.front() ? group[1] : group.front();
      const std::string hint = hint_against(functions[at], functions[other]);
      if (hint.empty()) continue;
      const ptrdiff_t rest = static_cast<ptrdiff_t>(room) - std::ssize(hint) - 3;
      labels[at] = fmt::format("{} [{}]", name_within(functions[at].name, rest), hint);
    }
  }
  return labels;
}

void write_markdown_table(Output& out, const Table& table, size_t numbers) {
  out.write("|");
  for (const Column& column : table.columns) out.print(" {} |", column.heading);
  out.write("\n|");
  for (size_t at = 0; at < table.columns.size(); ++at) out.write(at < numbers ? "--:|" : "---|");
  for (const auto& row : table.rows) {
    out.write("\n|");
    for (const Cell& cell : row) {
      const std::string text = cell_text(cell);
      out.print(" {} |", fmt::join(split(text, '|'), "\\|"));
    }
  }
  out.write("\n");
}

void write_reading_markdown(Output& out, const Table& table) {
  Table shown{.rows = std::vector<std::vector<Cell>>(table.rows.size())};
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const std::string& heading = table.columns[column].heading;
    const auto is_empty = [&](const std::vector<Cell>& row) {
      return cell_text(row[column]).empty();
    };
    if (heading.empty() || std::ranges::all_of(table.rows, is_empty)) continue;
    const bool is_plain =
        heading.find_first_not_of("abcdefghijklmnopqrstuvwxyz ") == std::string::npos;
    shown.columns.push_back({"", is_plain ? heading : markdown_code(heading)});
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const Cell& cell = table.rows[row][column];
      const auto* text = std::get_if<std::string>(&cell);
      shown.rows[row].push_back(text != nullptr ? markdown_code(*text) : cell);
    }
  }
  if (!shown.columns.empty()) write_markdown_table(out, shown, 0);
}

}  // namespace proflens
