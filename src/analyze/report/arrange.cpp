#include "analyze/report/arrange.h"

#include <map>

#include "base/hash.h"

namespace proflens {
namespace {

bool entries_tie(const ReportInput& input, std::span<const ReportField> fields,
                 const ReportEntry& left, const ReportEntry& right) {
  return std::ranges::all_of(fields, [&](ReportField field) {
    if (!is_amount(field)) {
      return input.keys.identity(field, left.sighting) ==
             input.keys.identity(field, right.sighting);
    }
    const auto amount = [field](const Amounts& amounts) { return amounts.of(field); };
    return std::ranges::equal(left.amounts, right.amounts, {}, amount, amount);
  });
}

// Entries' indexes, each with the number that it is being sorted by.
using SortSlots = std::vector<std::pair<uint64_t, uint32_t>>;

template <class NumberOf>
void sort_slots_stably(SortSlots& slots, size_t count, NumberOf number_of) {
  std::vector<uint64_t> numbers(count);
  for (size_t index = 0; index < count; ++index) numbers[index] = number_of(index);
  for (auto& [number, index] : slots) number = numbers[index];
  const auto by_number = [](const auto& left, const auto& right) {
    return left.first < right.first;
  };
  if (!std::ranges::is_sorted(slots, by_number))
    std::stable_sort(slots.begin(), slots.end(), by_number);
}

void sort_slots_by_key(const ReportKeys& keys, ReportField key,
                       std::span<const ReportEntry> entries, SortSlots& slots) {
  sort_slots_stably(slots, entries.size(),
                    [&](size_t index) { return keys.identity(key, entries[index].sighting); });
  HashMap<std::string_view, uint64_t> ranks;
  for (const ReportEntry& entry : entries) ranks.try_emplace(keys.name(key, entry.sighting));
  std::vector<std::string_view> names;
  names.reserve(ranks.size());
  for (const auto& [name, rank] : ranks) names.push_back(name);
  std::ranges::sort(names);
  for (size_t rank = 0; rank < names.size(); ++rank) ranks[names[rank]] = rank;
  ranks[""] = UINT64_MAX;
  sort_slots_stably(slots, entries.size(),
                    [&](size_t index) { return ranks[keys.name(key, entries[index].sighting)]; });
}

// Amounts descend; keys ascend by name, those without one last.
// Most entries tie in their amounts, so comparing them in pairs would
// look their keys up over and over; this sorts by plain numbers, from the last field to the first.
void sort_entries(const ReportInput& input, std::span<const ReportField> fields,
                  std::vector<ReportEntry>& entries) {
  if (entries.empty()) return;
  SortSlots slots(entries.size());
  for (uint32_t index = 0; index < slots.size(); ++index) slots[index].second = index;
  for (size_t field = fields.size(); field-- > 0;) {
    if (!is_amount(fields[field])) {
      sort_slots_by_key(input.keys, fields[field], entries, slots);
      continue;
    }
    for (size_t member = entries[0].amounts.size(); member-- > 0;) {
      sort_slots_stably(slots, entries.size(), [&](size_t index) {
        return uint64_t{INT64_MAX} - entries[index].amounts[member].of(fields[field]);
      });
    }
  }
  std::vector<ReportEntry> sorted;
  sorted.reserve(entries.size());
  for (const auto& [number, index] : slots) sorted.push_back(std::move(entries[index]));
  entries = std::move(sorted);
}

// Of one thread's entries with equal Children, callers come before their callees.
void order_ties_by_depth(const ReportInput& input, std::vector<ReportEntry>& entries) {
  const auto depth = [&](const ReportEntry& entry) {
    return int64_t{entry.longest_chain} * (input.options.graph.callers_first ? -1 : 1);
  };
  const auto by_children = std::span(input.options.order).first(1);
  for (size_t start = 0, end = 0; start < entries.size(); start = end) {
    std::map<int32_t, std::vector<size_t>> slots_of_thread;
    for (; end < entries.size() && entries_tie(input, by_children, entries[start], entries[end]);
         ++end) {
      slots_of_thread[input.profile.context_of(entries[end].sighting.row).tid].push_back(end);
    }
    for (const auto& [thread, slots] : slots_of_thread) {
      std::vector<ReportEntry> tied;
      for (const size_t slot : slots) tied.push_back(std::move(entries[slot]));
      std::ranges::stable_sort(tied, {}, depth);
      for (size_t index = 0; index < slots.size(); ++index)
        entries[slots[index]] = std::move(tied[index]);
    }
  }
}

void drop_small_entries(const ReportOptions& options, std::vector<ReportEntry>& entries,
                        Weight total) {
  if (options.percent_limit <= 0) return;
  // In single precision, or a row exactly at the limit would fare otherwise than in perf.
  std::erase_if(entries, [&](const ReportEntry& entry) {
    return static_cast<float>(percent_of(entry.amounts[0].children, total)) <
           static_cast<float>(options.percent_limit);
  });
}

std::vector<ReportEntry> group_by(const ReportInput& input, std::span<const ReportField> keys,
                                  std::vector<ReportEntry> entries) {
  sort_entries(input, keys, entries);
  const auto time_of = [&](const ReportEntry& entry) {
    return std::pair(input.profile.rows[entry.sighting.row].first_time, entry.sighting.row);
  };
  std::vector<ReportEntry> groups;
  for (ReportEntry& entry : entries) {
    if (groups.empty() || !entries_tie(input, keys, groups.back(), entry)) {
      groups.push_back(
          {.sighting = entry.sighting, .amounts = std::vector<Amounts>(entry.amounts.size())});
    }
    ReportEntry& group = groups.back();
    if (time_of(entry) < time_of(group)) group.sighting = entry.sighting;
    for (size_t member = 0; member < entry.amounts.size(); ++member) {
      group.amounts[member].add(entry.amounts[member]);
    }
    group.nested.push_back(std::move(entry));
  }
  return groups;
}

std::vector<ReportEntry> nest_entries(const ReportInput& input, std::vector<ReportEntry> entries,
                                      size_t level, Weight total, size_t& rows_left) {
  const ReportOptions& options = input.options;
  const bool is_last = level + 1 >= options.levels.size();
  if (!is_last) entries = group_by(input, options.levels[level], std::move(entries));
  drop_small_entries(options, entries, total);
  sort_entries(input, options.order, entries);
  if (options.children && options.graph.mode != GraphMode::none &&
      options.order[0] == ReportField::children) {
    order_ties_by_depth(input, entries);
  }
  size_t kept = 0;
  for (; kept < entries.size() && rows_left > 0; ++kept) {
    --rows_left;
    if (is_last) continue;
    ReportEntry& entry = entries[kept];
    entry.nested = nest_entries(input, std::move(entry.nested), level + 1, total, rows_left);
    entry.nested_too_small = entry.nested.empty() && rows_left > 0;
  }
  entries.resize(kept);
  return entries;
}

}  // namespace

std::vector<ReportEntry> arrange_entries(const ReportInput& input, std::vector<ReportEntry> entries,
                                         Weight total) {
  size_t rows_left = input.options.max_rows;
  return nest_entries(input, std::move(entries), 0, total, rows_left);
}

}  // namespace proflens
