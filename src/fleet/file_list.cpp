#include "fleet/file_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "fleet/storage/calendar.h"
#include "io/delimited_table.h"

namespace proflens {
namespace {

using ListedFacts = std::vector<std::pair<std::string, std::string>>;

StatedFacts stated_facts(const ListedFacts& listed, const StatedFacts& common) {
  StatedFacts facts = common;
  facts.labels.clear();
  for (const auto& [key, value] : listed) {
    if (lower_case(key) == "scale") {
      facts.set_scale(value);
    } else if (lower_case(key) == "duration") {
      facts.set_duration(value);
    } else if (lower_case(key) == "recorded" || lower_case(key) == "day") {
      facts.recorded = parse_period(key, value).first;
    } else {
      facts.add_label(fmt::format("{}={}", key, value));
    }
  }
  facts.labels.insert(common.labels.begin(), common.labels.end());
  return facts;
}

// Of the line's last KEY=VALUE, whose value may be in quotes and then hold anything.
size_t last_equals_sign(std::string_view line) {
  const size_t quoted =
      line.ends_with('"') ? line.substr(0, line.size() - 1).rfind("=\"") : std::string_view::npos;
  return quoted != std::string_view::npos ? quoted : line.rfind('=');
}

// A path may have blanks and equals signs itself, so words come off its end only until it exists.
// A key that follows a tab may have blanks too.
std::string_view take_facts(std::string_view line, ListedFacts& listed) {
  std::error_code ignored;
  while (contains(line, "=") && !std::filesystem::exists(line, ignored)) {
    const size_t equals = last_equals_sign(line);
    const size_t mark = line.substr(0, equals).find_last_of("\t=");
    const bool follows_tab = mark != std::string_view::npos && line[mark] == '\t';
    const std::string_view separators = follows_tab ? "\t" : "\t ,;";
    const size_t gap = line.find_last_of(separators, equals);
    if (gap == std::string_view::npos) break;
    const std::string_view fact = line.substr(gap + 1);
    const size_t key_size = fact.find('=');
    std::string_view value = trim(fact.substr(key_size + 1));
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
    listed.emplace_back(trim(fact.substr(0, key_size)), value);
    line = trim(line.substr(0, line.find_last_not_of(separators, gap) + 1));
  }
  return line;
}

std::vector<AddedFile> read_file_table(Input& input, std::string_view file_column,
                                       const StatedFacts& common) {
  DelimitedTable table(input, file_column);
  const std::vector<std::string>& names = table.header().names;
  std::vector<AddedFile> files;
  while (table.next_row()) {
    if (table.row_is_short()) throw table.error("the row has fewer fields than the header");
    ListedFacts listed;
    for (size_t column = 0; column < names.size(); ++column) {
      // A column with no name is the rows' numbers, as pandas and R write them.
      if (names[column].empty() || names[column] == file_column || table.text(column).empty())
        continue;
      listed.emplace_back(names[column],
                          names[column] == "scale" || names[column] == "duration"
                              ? fmt::to_string(static_cast<double>(table.number(column)))
                              : std::string(table.text(column)));
    }
    const std::string_view path = table.text(table.column(file_column));
    if (path.empty()) throw table.error("the row names no file");
    try {
      files.push_back({std::string(path), stated_facts(listed, common)});
    } catch (const UsageError& error) {
      throw table.error(error.what());
    }
  }
  return files;
}

}  // namespace

std::vector<AddedFile> read_file_list(const std::string& path, const StatedFacts& common) {
  Input input = Input::open(path);
  for (const std::string_view column : {"file", "path"}) {
    const auto header = peek_table_header(input, column);
    if (header && header->names.size() > 1) return read_file_table(input, column, common);
  }
  std::vector<AddedFile> files;
  LineReader lines(input);
  while (const auto line = lines.next()) {
    if (trim(*line).empty()) continue;
    ListedFacts listed;
    const std::string_view file = take_facts(trim(*line), listed);
    try {
      files.push_back({std::string(file), stated_facts(listed, common)});
    } catch (const UsageError& error) {
      throw Error::at_line(input.name(), lines.line_number(), error.what());
    }
  }
  return files;
}

}  // namespace proflens
