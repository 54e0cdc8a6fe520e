#include "analyze/diff/run_table.h"

#include <algorithm>

namespace proflens {
namespace {

class RunJoiner {
 public:
  RunJoiner(const std::vector<const ProfiledRun*>& runs, DiffKey by) : by_(by) {
    for (const ProfiledRun* run : runs) {
      for (const SummaryEntry& entry : run->weights.entries) {
        if (entry.file != StringId{} || by == DiffKey::line) continue;
        fileless_.insert(run->weights.strings[entry.name]);
      }
    }
  }

  void add(const ProfiledRun& run) {
    table_.cells.emplace_back();
    add_column(run.weights, &RunCell::self, &RunCell::inclusive);
    if (run.samples) add_column(*run.samples, &RunCell::self_samples, &RunCell::inclusive_samples);
  }

  RunTable finish() && {
    for (auto& cells : table_.cells) cells.resize(table_.rows.size());
    table_.matched_by_name = std::ranges::count_if(table_.rows, [&](const DiffRow& row) {
      return !row.file.empty() && fileless_.contains(row.name);
    });
    return std::move(table_);
  }

 private:
  size_t row_of(const Summary& summary, const SummaryEntry& entry) {
    const std::string_view name = summary.strings[entry.name];
    const std::string_view file = summary.strings[entry.file];
    const uint32_t line = by_ == DiffKey::line ? entry.line : 0;
    const std::array<size_t, 3> key{
        index_of(strings_.intern(name)),
        file.empty() || fileless_.contains(name) ? 0 : index_of(strings_.intern(file)), line};
    const auto [known, is_new] = rows_.try_emplace(key, table_.rows.size());
    if (is_new) table_.rows.push_back({.name = std::string(name), .line = line});
    DiffRow& row = table_.rows[known->second];
    if (row.file.empty()) row.file = file;
    if (row.module.empty()) row.module = summary.strings[entry.module];
    return known->second;
  }

  void add_column(const Summary& summary, Weight RunCell::* self, Weight RunCell::* inclusive) {
    std::vector<RunCell>& cells = table_.cells.back();
    for (const SummaryEntry& entry : summary.entries) {
      if (entry.self == 0 && entry.inclusive == 0) continue;
      const size_t row = row_of(summary, entry);
      if (row >= cells.size()) cells.resize(row + 1);
      const bool is_merged = cells[row].*inclusive != 0;
      add_weight(cells[row].*self, entry.self);
      add_weight(cells[row].*inclusive, entry.inclusive);
      // Namesakes that call each other count twice.
      if (is_merged) {
        cells[row].*inclusive =
            std::min(cells[row].*inclusive, std::max(summary.total, entry.inclusive));
      }
    }
  }

  DiffKey by_;
  // Names that lack a file in some run, and so match by name alone in all.
  HashSet<std::string_view> fileless_;
  StringPool strings_;
  HashMap<std::array<size_t, 3>, size_t> rows_;
  RunTable table_;
};

}  // namespace

RunTable join_runs(const std::vector<const ProfiledRun*>& runs, DiffKey by) {
  RunJoiner joiner(runs, by);
  for (const ProfiledRun* run : runs) joiner.add(*run);
  return std::move(joiner).finish();
}

}  // namespace proflens
