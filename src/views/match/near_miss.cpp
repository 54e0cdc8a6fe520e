#include "views/match/near_miss.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "model/short_name.h"
#include "render/table.h"

namespace proflens {
namespace {

constexpr size_t max_remedies = 4;
constexpr double least_share_for_remedy = 0.02;  // of the heaviest miss
constexpr size_t max_same_named = 64;
constexpr double near_miss_share_to_warn_of = 0.01;

}  // namespace

size_t common_path_tail(std::string_view a, std::string_view b) {
  size_t size = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const auto starts_component = [&](std::string_view path) {
    return size == path.size() || path[path.size() - size - 1] == '/';
  };
  while (size > 0 && !(starts_component(a) && starts_component(b))) --size;
  return size;
}

bool NearMiss::is_rename() const { return short_name(name) != short_name(other_name); }

std::string NearMiss::remedy() const {
  if (is_rename()) return fmt::format("{} {}={}", Option::rewrite, other_name, name);
  std::string flags = name == other_name ? "" : fmt::format("{}", Option::short_names);
  if (file == other_file || file.empty() || other_file.empty()) return flags;
  if (!flags.empty()) flags += ' ';
  const size_t tail = common_path_tail(file, other_file);
  if (tail == 0) return flags.append(spelling_of(Option::ignore_files));
  std::string from = other_file.substr(0, other_file.size() - tail);
  std::string to = file.substr(0, file.size() - tail);
  // A short FROM would also be found inside other paths.
  if (from.size() < to.size()) std::swap(from, to);
  if (from == "/") return flags.append(spelling_of(Option::ignore_files));
  return flags + fmt::format("{} {}={}", Option::rewrite, from, to);
}

void NearMissIndex::add(size_t id, std::string_view name, std::string_view file) {
  std::vector<Candidate>& same_named = by_short_name_[short_name(name)];
  if (same_named.size() < max_same_named) same_named.push_back({id, name, file});
}

std::optional<size_t> NearMissIndex::closest(std::string_view name, std::string_view file) const {
  const auto found = by_short_name_.find(short_name(name));
  if (found == by_short_name_.end()) return std::nullopt;
  const auto likeness = [&](const Candidate& candidate) {
    return std::pair(candidate.name == name, common_path_tail(candidate.file, file));
  };
  return std::ranges::max_element(found->second, {}, likeness)->id;
}

void warn_of_near_misses(const std::vector<NearMiss>& misses, double share, std::string_view whose,
                         Diagnostics& diagnostics) {
  const auto first = std::ranges::find(misses, false, &NearMiss::is_rename);
  if (first == misses.end() || share < near_miss_share_to_warn_of) return;
  std::vector<std::string> remedies;
  for (const NearMiss& miss : misses) {
    if (miss.is_rename() || remedies.size() == max_remedies ||
        miss.share < least_share_for_remedy * first->share)
      continue;
    if (const std::string remedy = miss.remedy(); std::ranges::count(remedies, remedy) == 0)
      remedies.push_back(remedy);
  }
  diagnostics.warn(fmt::format(
      "{:.1f}% of {} is in functions that match but for their paths or template arguments, such "
      "as {}; try {}",
      100 * share, whose, printable(first->name),
      printable(fmt::to_string(fmt::join(remedies, " ")))));
}

Table near_miss_table(const std::vector<NearMiss>& misses, std::array<std::string_view, 2> sides) {
  Table table;
  for (const auto& [side, what] : {std::pair{sides[0], "percent"},
                                   {sides[0], "function"},
                                   {sides[0], "file"},
                                   {sides[1], "function"},
                                   {sides[1], "file"}}) {
    table.columns.push_back({fmt::format("{}_{}", side, what), fmt::format("{} {}", side, what)});
  }
  table.columns.push_back({"remedy", "remedy"});
  for (const NearMiss& miss : misses) {
    table.rows.push_back({percent_cell(miss.share), miss.name, miss.file, miss.other_name,
                          miss.other_file, miss.remedy()});
  }
  return table;
}

void write_near_misses(Output& out, std::span<const NearMiss> misses,
                       std::array<std::string_view, 2> sides) {
  const auto write_line = [&](std::string_view lead, std::string_view label,
                              const std::string& text) {
    out.print("{:>7}  {:<9}  {}\n", lead, label, printable(trim(text)));
  };
  for (const NearMiss& miss : misses) {
    write_line(fmt::format("{:.2f}%", 100 * miss.share), sides[0], miss.name + "  " + miss.file);
    write_line("", sides[1], miss.other_name + "  " + miss.other_file);
    write_line("", "try", miss.remedy());
  }
}

}  // namespace proflens
