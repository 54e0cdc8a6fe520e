// For reports that answer in sentences, on a terminal or in Markdown.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.h"
#include "render/table.h"

namespace proflens {

inline constexpr size_t default_text_width = 100;

enum class ReportFormat : uint8_t { text, markdown, csv, json };
inline bool is_prose(ReportFormat format) {
  return format == ReportFormat::text || format == ReportFormat::markdown;
}

// Makes a name from an input safe for a format.
using QuoteName = std::string (*)(std::string_view);
std::string in_backticks(std::string_view name);
// A code span, in which nothing is markup, a link or a mention.
std::string markdown_code(std::string_view text);

// "1 run", "2 runs".
std::string count_of(size_t count, std::string_view noun);
// "a, b and c".
std::string listed_in_words(std::span<const std::string> items);
// "a, b and 3 more".
template <class Items, class TextOf>
std::string first_few_in_words(const Items& items, size_t most, const TextOf& text_of) {
  std::vector<std::string> parts;
  for (const auto& item : items) {
    if (parts.size() == most) break;
    parts.push_back(text_of(item));
  }
  if (items.size() > most) parts.push_back(std::to_string(items.size() - most) + " more");
  return listed_in_words(parts);
}
// To at least two digits: "8.8", "41", "0.025".
std::string rounded_figure(double figure);

// Broken at blanks, and with a line end. Later lines are indented by two more than the first.
std::string wrapped(std::string_view sentence, size_t width);

struct NamedFunction {
  std::string_view name;
  std::string_view file;
};
// Each in about `room` letters. Those that would look alike get the word or file that differs.
std::vector<std::string> distinct_labels(std::span<const NamedFunction> functions, size_t room);

// The first `numbers` columns end in line. Cells are text that is safe already.
void write_markdown_table(Output& out, const Table& table, size_t numbers);
// As write_reading_table(). All text becomes code, so any is safe.
void write_reading_markdown(Output& out, const Table& table);

}  // namespace proflens
