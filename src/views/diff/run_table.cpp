#include "views/diff/run_table.h"

#include <algorithm>

#include "views/match/compared_summary.h"

namespace proflens {
namespace {

class RunJoiner {
 public:
  RunJoiner(const RunList& runs, DiffKey by) : by_(by) {
    size_t entries = 0;
    for (const ProfiledRun* run : runs) {
      entries += run->weights.entries.size();
      for (const FlatEntry& entry : run->weights.entries) {
        if (entry.file != StringId{} || by == DiffKey::line) continue;
        fileless_.insert(run->weights.strings[entry.name]);
      }
    }
    table_.cells.reserve(entries);
  }

  void add(const ProfiledRun& run) {
    if (run.samples) add_samples(*run.samples);
    add_weights(run);
    ++table_.run_count;
  }

  RunTable finish() && {
    table_.matched_by_name = std::ranges::count_if(table_.rows, [&](const DiffRow& row) {
      return !row.file.empty() && fileless_.contains(row.name);
    });
    return std::move(table_);
  }

 private:
  size_t row_of(const FlatProfile& flat_profile, const FlatEntry& entry) {
    const std::string_view name = flat_profile.strings[entry.name];
    const std::string_view file = flat_profile.strings[entry.file];
    const uint32_t line = by_ == DiffKey::line ? entry.line : 0;
    const std::array<size_t, 3> key{
        index_of(strings_.intern(name)),
        file.empty() || fileless_.contains(name) ? 0 : index_of(strings_.intern(file)), line};
    const auto [known, is_new] = rows_.try_emplace(key, table_.rows.size());
    if (is_new) {
      table_.rows.push_back({.name = std::string(name), .line = line});
      table_.last_cell.push_back(RunTable::no_cell);
    }
    DiffRow& row = table_.rows[known->second];
    if (row.file.empty()) row.file = file;
    if (row.module.empty()) row.module = flat_profile.strings[entry.module];
    return known->second;
  }

  // In the run that is being added.
  RunCell& cell_at(size_t row) {
    uint32_t& last = table_.last_cell[row];
    if (last == RunTable::no_cell || table_.cells[last].run != table_.run_count) {
      table_.cells.push_back({.run = static_cast<uint32_t>(table_.run_count), .earlier = last});
      last = static_cast<uint32_t>(table_.cells.size() - 1);
    }
    return table_.cells[last].cell;
  }

  void add_samples(const FlatProfile& samples) {
    for (const FlatEntry& entry : samples.entries) {
      RunCell& cell = cell_at(row_of(samples, entry));
      add_weight(cell.self_samples, entry.self);
      // Of same-named functions, the least that they can have, which errs towards a wide margin.
      cell.inclusive_samples =
          std::max({cell.inclusive_samples, entry.inclusive, cell.self_samples});
    }
  }

  void add_weights(const ProfiledRun& run) {
    std::vector<const FlatEntry*> first_of_row;
    for (const FlatEntry& entry : run.weights.entries) {
      if (entry.self == 0 && entry.inclusive == 0) continue;
      const size_t row = row_of(run.weights, entry);
      if (row >= first_of_row.size()) first_of_row.resize(row + 1);
      RunCell& cell = cell_at(row);
      table_.rows[row].knows_inclusive &= entry.knows_inclusive;
      FlatEntry sum = entry;
      if (first_of_row[row] == nullptr) {
        first_of_row[row] = &entry;
      } else {
        sum = *first_of_row[row];
        sum.self = cell.self;
        sum.inclusive = cell.inclusive;
        const bool is_exact = add_listed_entry(sum, entry, run.weights.total);
        if (const auto weighed = run.same_named.find(entry.name); weighed != run.same_named.end()) {
          sum.inclusive = weighed->second;
        } else if (!is_exact) {
          table_.rows[row].knows_inclusive = false;
        }
      }
      cell.self = sum.self;
      cell.inclusive = sum.inclusive;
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

RunTable join_runs(const RunList& runs, DiffKey by) {
  RunJoiner joiner(runs, by);
  for (const ProfiledRun* run : runs) joiner.add(*run);
  return std::move(joiner).finish();
}

void read_row(const RunTable& table, size_t row, WeightKind kind, ChangeMeter& meter) {
  table.for_each_run(row, [&](size_t run, const RunCell& cell) {
    meter.set(run, cell.of(kind),
              kind == WeightKind::self ? cell.self_samples : cell.inclusive_samples);
  });
}

}  // namespace proflens
