// Summing children visits every frame of every distinct stack, so it must not hash. Rows come
// sorted by sample key; within one sample key, a plain array indexed by frame key holds the sums.
#include "views/report/entries.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "exec/parallel.h"
#include "query/inclusive_sum.h"

namespace proflens {
namespace {

struct PartialEntry {
  KeyedRow in;
  FrameKeyId frame_key;
  FrameOccurrence occurrence;
  uint32_t longest_chain;
  Amounts amounts;
};

// One thread's sums.
class FrameKeySums {
 public:
  explicit FrameKeySums(const ReportInput& input)
      : input_(input), hot_(input.frame_keys.count), cold_(input.frame_keys.count) {}

  template <class Take>
  void sum(std::span<const KeyedRow> rows, Take take) {
    for (const KeyedRow& row : rows) {
      if (&rows.back() - &row >= 3 * look_ahead) prefetch_after(&row);
      add_row(row.row);
      const KeyedRow* next = &row + 1;
      if (&row == &rows.back() || next->sample_key != row.sample_key ||
          next->event_index != row.event_index)
        flush(row, take);
    }
  }

 private:
  static constexpr ptrdiff_t look_ahead = 3;

  // What every frame touches, kept small for the cache.
  struct Hot {
    [[no_unique_address]] InclusiveSum children;
    uint32_t longest_chain = 0;
    uint64_t first_time = UINT64_MAX;
  };
  static_assert(sizeof(Hot) == 24);
  struct Cold {
    FrameOccurrence occurrence;
    Amounts amounts;
  };

  // A row leads to its frames, these to their frame keys, and these to their sums. Each link is
  // fetched a few rows before the next, so that the misses overlap. GCC drops the call to a
  // function that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void prefetch_after(const KeyedRow* row) const {
    constexpr size_t frames_per_line = 64 / sizeof(FrameId);
    constexpr size_t first_frames = 4;
    constexpr size_t usual_depth = 128;
    const FrameKeys& frame_keys = input_.frame_keys;
    const bool children = input_.options.children;
    const auto stack_ahead = [&](ptrdiff_t stage, size_t most) {
      const Stack stack = input_.profile.stack_of(row[stage * look_ahead].row);
      return Callchain(stack.first(std::min(stack.size(), children ? most : 1)));
    };
    const Callchain far = stack_ahead(3, usual_depth);
    for (size_t at = 0; at < far.size(); at += frames_per_line)
      __builtin_prefetch(far.address_of(at));
    const Callchain middle = stack_ahead(2, first_frames);
    const Callchain near = stack_ahead(1, first_frames);
    if (!middle.empty()) __builtin_prefetch(&frame_keys.as_leaf[middle[0]]);
    if (!near.empty()) {
      __builtin_prefetch(&hot_[frame_keys.as_leaf[near[0]]]);
      __builtin_prefetch(&cold_[frame_keys.as_leaf[near[0]]].amounts.self);
    }
    if (!children) return;
    for (size_t at = 0; at < middle.size(); ++at)
      __builtin_prefetch(&frame_keys.in_chain[middle[at]]);
    for (size_t at = 0; at < near.size(); ++at)
      __builtin_prefetch(&hot_[frame_keys.in_chain[near[at]]]);
  }

  void add_row(RowId row) {
    const Profile& profile = input_.profile;
    const Weight weight = profile.weight_of(row);
    const uint64_t time = std::min(profile.rows[row].first_time, UINT64_MAX - 1);
    add_magnitude(magnitude_, weight);
    const uint32_t number = rows_added_++;
    Hot* const hot_at = hot_.data();
    const auto count = [=](FrameKeyId frame_key, uint32_t chain_length) {
      Hot& hot = hot_at[index_of(frame_key)];
      hot.children.add(number, weight);
      hot.longest_chain = std::max(hot.longest_chain, chain_length);
      return time < hot.first_time;
    };

    const Callchain chain = input_.options.children ? input_.chains.chain(row) : Callchain{};
    const FrameId leaf = input_.chains.leaf(row);
    const FrameKeyId own = input_.frame_keys.as_leaf[leaf];
    const ContextId context = profile.rows[row].context;
    const CpuMode mode = profile.contexts[context].mode;
    if (count(own, chain.size())) note_earliest(own, {row, leaf, true, context}, time);
    cold_[own].amounts.add({.self = weight,
                            .system = mode == CpuMode::kernel ? weight : 0,
                            .user = mode == CpuMode::user ? weight : 0,
                            .samples = input_.samples_in(row)});
    const FrameKeyId* const key_of_frame = input_.frame_keys.in_chain.data();
    for (uint32_t at = 0; at < chain.size(); ++at) {
      const FrameKeyId frame_key = key_of_frame[index_of(chain[at])];
      if (count(frame_key, chain.size() - at)) [[unlikely]] {
        note_earliest(frame_key, {row, chain[at], false, context}, time);
      }
    }
  }

  void note_earliest(FrameKeyId frame_key, FrameOccurrence occurrence, uint64_t time) {
    if (std::exchange(hot_[frame_key].first_time, time) == UINT64_MAX)
      touched_.push_back(frame_key);
    cold_[frame_key].occurrence = occurrence;
  }

  template <class Take>
  void flush(const KeyedRow& in, Take& take) {
    // Entries in this order let every later pass read the frames in sequence.
    boost::sort::pdqsort_branchless(touched_.begin(), touched_.end());
    for (const FrameKeyId frame_key : touched_) {
      const Hot hot = std::exchange(hot_[frame_key], {});
      Cold cold = std::exchange(cold_[frame_key], {});
      cold.amounts.children = hot.children.weight();
      take(PartialEntry{in, frame_key, cold.occurrence, hot.longest_chain, cold.amounts});
    }
    touched_.clear();
  }

  const ReportInput& input_;
  IdVector<FrameKeyId, Hot> hot_;
  IdVector<FrameKeyId, Cold> cold_;
  Weight magnitude_ = 0;
  uint32_t rows_added_ = 0;
  std::vector<FrameKeyId> touched_;
};

// Partial entries must come in the order of their sample keys.
class EntryMerger {
 public:
  EntryMerger(const ReportInput& input, size_t rows, size_t event_count)
      : profile_(input.profile),
        entries_(event_count),
        newest_at_(input.frame_keys.count, no_id<ReportEntryId>) {
    // FrameKeys are those of all tables. Only a table with many of the rows will have most of them.
    constexpr size_t max_large_tables = 4;
    if (rows * max_large_tables >= profile_.rows.size())
      entries_.reserve(input.frame_keys.count + (input.frame_keys.count / 4));
  }

  void add(const PartialEntry& partial) {
    ReportEntryId& id = newest_at_[partial.frame_key];
    if (id == no_id<ReportEntryId> || entries_[id].sample_key != partial.in.sample_key) {
      id = entries_.add({partial.occurrence, partial.in.sample_key, partial.frame_key});
    } else if (earliness(partial.occurrence) < earliness(entries_[id].occurrence)) {
      entries_[id].occurrence = partial.occurrence;
    }
    entries_[id].longest_chain = std::max(entries_[id].longest_chain, partial.longest_chain);
    entries_.amounts(id)[partial.in.event_index].add(partial.amounts);
  }
  ReportEntries take() { return std::move(entries_); }

 private:
  // An entry takes its looks from the leader's samples if it has any.
  std::pair<EventId, uint64_t> earliness(const FrameOccurrence& occurrence) const {
    return {profile_.contexts[occurrence.context].event, profile_.rows[occurrence.row].first_time};
  }

  const Profile& profile_;
  ReportEntries entries_;
  IdVector<FrameKeyId, ReportEntryId> newest_at_;
};

// Each thread has sums for all frame keys, which only pays if it visits them many times.
unsigned threads_for_sums(const ReportInput& input, size_t rows) {
  constexpr size_t visits_worth_a_thread = 200'000;
  constexpr size_t visits_worth_a_key = 16;
  const size_t visits = rows * (1 + (input.options.children ? input.chains.mean_length() : 0));
  return threads_for(visits, visits_worth_a_thread + (visits_worth_a_key * input.frame_keys.count),
                     input.options.jobs);
}

}  // namespace

ReportEntries sum_entries(const ReportInput& input, std::span<const KeyedRow> rows,
                          size_t event_count) {
  EntryMerger merger(input, rows.size(), event_count);
  std::vector<std::vector<PartialEntry>> waiting(threads_for_sums(input, rows.size()));
  parallel_ranges(static_cast<unsigned>(waiting.size()), rows.size(),
                  [&](size_t part, size_t begin, size_t end) {
                    FrameKeySums(input).sum(
                        rows.subspan(begin, end - begin), [&](const PartialEntry& partial) {
                          part == 0 ? merger.add(partial) : waiting[part].push_back(partial);
                        });
                  });
  for (const auto& partials : waiting) {
    for (const PartialEntry& partial : partials) merger.add(partial);
  }
  return merger.take();
}

}  // namespace proflens
