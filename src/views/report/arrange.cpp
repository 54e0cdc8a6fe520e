#include "views/report/arrange.h"

#include <array>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/index_order.h"
#include "base/text.h"

namespace proflens {
namespace {

using EntryIds = std::vector<ReportEntryId>;

class Arranger {
 public:
  Arranger(const ReportInput& input, ReportEntries& entries, Weight total)
      : input_(input), options_(input.options), entries_(entries), total_(total) {}

  std::vector<ReportLine> arrange() {
    EntryIds all;
    all.reserve(entries_.size());
    for (const ReportEntryId id : entries_.ids()) {
      if (options_.symbol_part.empty() ||
          contains(input_.keys.symbol_name(entries_[id].occurrence), options_.symbol_part)) {
        all.push_back(id);
      }
    }
    add_lines(std::move(all), 0);
    return std::move(lines_);
  }

 private:
  void add_lines(EntryIds ids, size_t level) {
    const bool is_last = level + 1 >= options_.levels.size();
    const size_t first_group = entries_.size();
    const std::vector<EntryIds> groups = is_last ? std::vector<EntryIds>() : group(ids, level);
    drop_small(ids);
    sort(options_.order, ids);
    if (options_.children && options_.graph.mode != GraphMode::none &&
        options_.order[0] == ReportField::children) {
      order_ties_by_depth(ids);
    }
    if (level == 0) lines_.reserve(ids.size());
    for (const ReportEntryId id : ids) {
      if (lines_.size() >= options_.max_rows) return;
      lines_.push_back({id, static_cast<uint8_t>(level)});
      if (is_last) continue;
      const size_t before = lines_.size();
      add_lines(groups[index_of(id) - first_group], level + 1);
      lines_[before - 1].nested_too_small = lines_.size() == before && before < options_.max_rows;
    }
  }

  // Replaces `ids` by new entries, one for each value of the level's keys. Returns their members.
  std::vector<EntryIds> group(EntryIds& ids, size_t level) {
    const std::vector<ReportField>& keys = options_.levels[level];
    sort(keys, ids);
    const auto time_of = [&](ReportEntryId id) {
      const RowId row = entries_[id].occurrence.row;
      return std::pair(input_.profile.rows[row].first_time, row);
    };
    EntryIds heads;
    std::vector<EntryIds> groups;
    for (const ReportEntryId id : ids) {
      if (heads.empty() || !tie(keys, heads.back(), id)) {
        heads.push_back(entries_.add({.occurrence = entries_[id].occurrence}));
        groups.emplace_back();
      }
      const ReportEntryId head = heads.back();
      if (time_of(id) < time_of(head)) entries_[head].occurrence = entries_[id].occurrence;
      for (size_t event_index = 0; event_index < entries_.event_count(); ++event_index) {
        entries_.amounts(head)[event_index].add(entries_.amounts(id)[event_index]);
      }
      groups.back().push_back(id);
    }
    ids = std::move(heads);
    return groups;
  }

  bool tie(std::span<const ReportField> fields, ReportEntryId left, ReportEntryId right) const {
    return std::ranges::all_of(fields, [&](ReportField field) {
      if (!is_amount(field)) {
        return input_.keys.identity(field, entries_[left].occurrence) ==
               input_.keys.identity(field, entries_[right].occurrence);
      }
      const auto amount = [field](const Amounts& amounts) { return amounts.of(field); };
      return std::ranges::equal(entries_.amounts(left), entries_.amounts(right), {}, amount,
                                amount);
    });
  }

  void drop_small(EntryIds& ids) const {
    if (options_.percent_limit <= 0) return;
    // In single precision, or a row exactly at the limit would fare otherwise than in perf.
    std::erase_if(ids, [&](ReportEntryId id) {
      return static_cast<float>(percent_of(entries_.amounts(id)[0].children, total_)) <
             static_cast<float>(options_.percent_limit);
    });
  }

  // Amounts descend; keys ascend by name, those without one last.
  void sort(std::span<const ReportField> fields, EntryIds& ids) const {
    IndexOrder order(ids.size());
    for (size_t at = fields.size(); at-- > 0;) {
      const ReportField field = fields[at];
      if (!is_amount(field)) {
        sort_by_key(field, ids, order);
        continue;
      }
      const auto sort_by_event = [&](size_t event_index) {
        order.sort_by([&](size_t index) {
          return uint64_t{INT64_MAX} - entries_.amounts(ids[index])[event_index].of(field);
        });
      };
      for (size_t event_index = entries_.event_count(); event_index-- > 0;)
        sort_by_event(event_index);
      if (options_.sorted_event > 0 && options_.sorted_event < entries_.event_count())
        sort_by_event(options_.sorted_event);
    }
    EntryIds sorted(ids.size());
    for (size_t at = 0; at < ids.size(); ++at) sorted[at] = ids[order[at]];
    ids = std::move(sorted);
  }

  void sort_by_key(ReportField key, const EntryIds& ids, IndexOrder& order) const {
    const ReportKeys& keys = input_.keys;
    const auto occurrence = [&](size_t index) -> const FrameOccurrence& {
      return entries_[ids[index]].occurrence;
    };
    if (!spec_of(key).is_only_a_name()) {
      order.sort_by([&](size_t index) { return keys.identity(key, occurrence(index)); });
    }
    // Equal names lie at one address, and neighbours often share theirs.
    HashMap<const void*, uint32_t> known;
    std::vector<std::string_view> names{""};
    std::vector<uint32_t> name_at(ids.size());
    uint32_t last = 0;
    for (size_t index = 0; index < ids.size(); ++index) {
      const std::string_view name = keys.name(key, occurrence(index));
      if (name.empty()) continue;
      if (name.data() != names[last].data()) {
        last = known
                   .try_emplace(static_cast<const void*>(name.data()),
                                static_cast<uint32_t>(names.size()))
                   .first->second;
        if (last == names.size()) names.push_back(name);
      }
      name_at[index] = last;
    }
    const std::vector<uint32_t> ranks = rank_names(names);
    order.sort_by([&](size_t index) { return ranks[name_at[index]]; });
  }

  // The first name, the empty one, ranks last.
  static std::vector<uint32_t> rank_names(std::span<const std::string_view> names) {
    // Their first bytes decide most comparisons, without a look at the names.
    std::vector<std::pair<uint64_t, uint32_t>> sorted;
    for (const std::string_view name : names) {
      std::array<char, sizeof(uint64_t)> start{};
      name.copy(start.data(), start.size());
      sorted.emplace_back(load<uint64_t>(start.data(), std::endian::big), sorted.size());
    }
    std::ranges::sort(sorted, [&](const auto& left, const auto& right) {
      return left.first != right.first ? left.first < right.first
                                       : names[left.second] < names[right.second];
    });
    std::vector<uint32_t> ranks(names.size());
    for (uint32_t rank = 0; rank < sorted.size(); ++rank) ranks[sorted[rank].second] = rank;
    ranks[0] = static_cast<uint32_t>(names.size());
    return ranks;
  }

  // Of one thread's entries with equal Children, callers come before their callees.
  void order_ties_by_depth(EntryIds& ids) const {
    const auto by_children = std::span(options_.order).first(1);
    std::vector<uint64_t> tie_and_thread(ids.size());
    for (size_t at = 0, ties = 0; at < ids.size(); ++at) {
      if (at > 0 && !tie(by_children, ids[at - 1], ids[at])) ++ties;
      const int32_t tid = input_.profile.contexts[entries_[ids[at]].occurrence.context].tid;
      tie_and_thread[at] = ties << 32 | static_cast<uint32_t>(tid);
    }
    IndexOrder positions(ids.size());
    positions.sort_by([&](size_t at) { return tie_and_thread[at]; });
    IndexOrder takers(ids.size());
    takers.sort_by([&](size_t at) {
      const uint32_t depth = entries_[ids[at]].longest_chain;
      return options_.graph.callers_first ? ~depth : depth;
    });
    takers.sort_by([&](size_t at) { return tie_and_thread[at]; });
    const EntryIds before = ids;
    for (size_t at = 0; at < ids.size(); ++at) ids[positions[at]] = before[takers[at]];
  }

  const ReportInput& input_;
  const ReportOptions& options_;
  ReportEntries& entries_;
  Weight total_;
  std::vector<ReportLine> lines_;
};

}  // namespace

std::vector<ReportLine> arrange_entries(const ReportInput& input, ReportEntries& entries,
                                        Weight total) {
  return Arranger(input, entries, total).arrange();
}

}  // namespace proflens
