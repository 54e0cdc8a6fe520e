// Summing children visits the frames of every distinct stack, so it must not hash. Rows come
// sorted by sample key; within one sample key, a plain array indexed by frame key holds the sums.
//
// Rows that follow each other share most of their chains, so a frame key stays open while they go
// through it, and gets their weight in one addition when a chain leaves:
//
//   main f g   5     opens main, f and g
//   main f h   2     closes g with 5, and opens h
//   main k     1     closes h with 2 and f with 7, and opens k
//
// A key that is open is not opened again, so recursion counts once.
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

// What an entry needs to know of some rows. It does not check for overflow: see add_magnitude().
struct RowTotals {
  Weight weight = 0;
  uint64_t first_time = UINT64_MAX;
  RowId first_row = no_id<RowId>;
  uint32_t longest_chain = 0;

  bool begins_before(const RowTotals& other) const {
    return first_time != other.first_time ? first_time < other.first_time
                                          : first_row < other.first_row;
  }
  void add(const RowTotals& other) {
    weight += other.weight;
    longest_chain = std::max(longest_chain, other.longest_chain);
    if (!other.begins_before(*this)) return;
    first_time = other.first_time;
    first_row = other.first_row;
  }
};

// One thread's sums.
class FrameKeySums {
 public:
  explicit FrameKeySums(const ReportInput& input)
      : input_(input),
        totals_(input.frame_keys.count),
        details_(input.frame_keys.count),
        is_open_(input.frame_keys.count) {}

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

  Weight magnitude() const { return magnitude_; }

 private:
  static constexpr ptrdiff_t look_ahead = 3;

  // Apart from the totals, which far more frames touch.
  struct Details {
    FrameOccurrence occurrence;
    Amounts amounts;
  };
  struct OpenKey {
    FrameKeyId key{};
    FrameId frame{};
    uint32_t depth = 0;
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
      __builtin_prefetch(&totals_[frame_keys.as_leaf[near[0]]]);
      __builtin_prefetch(&details_[frame_keys.as_leaf[near[0]]].amounts.self);
    }
    if (!children) return;
    for (size_t at = 0; at < middle.size(); ++at)
      __builtin_prefetch(&frame_keys.in_chain[middle[at]]);
    for (size_t at = 0; at < near.size(); ++at)
      __builtin_prefetch(&totals_[frame_keys.in_chain[near[at]]]);
  }

  void add_row(RowId row) {
    const Profile& profile = input_.profile;
    const Weight weight = profile.weight_of(row);
    add_magnitude(magnitude_, weight);
    const Callchain chain = input_.options.children ? input_.chains.chain(row) : Callchain{};
    RowTotals own{weight, profile.rows[row].first_time, row, chain.size()};
    follow(chain);
    if (open_count_ > 0) ending_at_[open_count_ - 1].add(own);

    const FrameId leaf = input_.chains.leaf(row);
    const FrameKeyId key = input_.frame_keys.as_leaf[leaf];
    if (is_open_[key] != 0) own.weight = 0;  // it comes when the key closes
    add_to_key(key, own, leaf, true);
    const CpuMode mode = profile.context_of(row).mode;
    details_[key].amounts.add({.self = weight,
                               .system = mode == CpuMode::kernel ? weight : 0,
                               .user = mode == CpuMode::user ? weight : 0,
                               .samples = input_.samples_in(row)});
  }

  // Makes the open keys those of this chain.
  void follow(Callchain chain) {
    const uint32_t shared = chain.mismatch(std::exchange(previous_, chain), 0);
    close_from(shared);
    if (open_.size() < chain.size()) {
      open_.resize(chain.size());
      ending_at_.resize(chain.size());
    }
    const FrameKeyId* const key_of_frame = input_.frame_keys.in_chain.data();
    uint8_t* const is_open = is_open_.data();
    OpenKey* next = open_.data() + open_count_;
    for (uint32_t depth = shared; depth < chain.size(); ++depth) {
      const FrameId frame = chain[depth];
      const FrameKeyId key = key_of_frame[index_of(frame)];
      *next = {key, frame, depth};
      next += 1 - std::exchange(is_open[index_of(key)], 1);  // a branch could not be predicted
    }
    open_count_ = next - open_.data();
  }

  void close_from(uint32_t depth) {
    RowTotals below;
    size_t count = open_count_;
    for (; count > 0 && open_[count - 1].depth >= depth; --count) {
      const OpenKey open = open_[count - 1];
      below.add(std::exchange(ending_at_[count - 1], {}));
      RowTotals from_here = below;
      from_here.longest_chain -= open.depth;
      add_to_key(open.key, from_here, open.frame, false);
      is_open_[open.key] = 0;
    }
    if (count > 0) ending_at_[count - 1].add(below);
    open_count_ = count;
  }

  [[gnu::always_inline]] void add_to_key(FrameKeyId key, const RowTotals& rows, FrameId frame,
                                         bool is_leaf) {
    RowTotals& totals = totals_[key];
    if (rows.begins_before(totals)) [[unlikely]] {
      if (totals.first_row == no_id<RowId>) touched_.push_back(key);
      const ContextId context = input_.profile.rows[rows.first_row].context;
      details_[key].occurrence = {rows.first_row, frame, is_leaf, context};
    }
    totals.add(rows);
  }

  template <class Take>
  void flush(const KeyedRow& in, Take& take) {
    follow({});
    // Entries in this order let every later pass read the frames in sequence.
    boost::sort::pdqsort_branchless(touched_.begin(), touched_.end());
    for (const FrameKeyId key : touched_) {
      const RowTotals totals = std::exchange(totals_[key], {});
      Details details = std::exchange(details_[key], {});
      details.amounts.children = totals.weight;
      take(PartialEntry{in, key, details.occurrence, totals.longest_chain, details.amounts});
    }
    touched_.clear();
  }

  const ReportInput& input_;
  IdVector<FrameKeyId, RowTotals> totals_;
  IdVector<FrameKeyId, Details> details_;
  IdVector<FrameKeyId, uint8_t> is_open_;
  std::vector<FrameKeyId> touched_;
  Weight magnitude_ = 0;

  Callchain previous_;
  std::vector<OpenKey> open_;         // in the chain's order; only the first `open_count_` are
  std::vector<RowTotals> ending_at_;  // for each: the rows that no later open key holds
  size_t open_count_ = 0;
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
  std::vector<Weight> magnitudes(waiting.size());
  const auto sum_part = [&](size_t part, size_t begin, size_t end) {
    FrameKeySums sums(input);
    sums.sum(rows.subspan(begin, end - begin), [&](const PartialEntry& partial) {
      part == 0 ? merger.add(partial) : waiting[part].push_back(partial);
    });
    magnitudes[part] = sums.magnitude();
  };
  parallel_ranges(static_cast<unsigned>(waiting.size()), rows.size(), sum_part);
  // The graphs add up rows of several parts, and check nothing themselves.
  Weight magnitude = 0;
  for (const Weight of_part : magnitudes) add_magnitude(magnitude, of_part);
  for (const auto& partials : waiting) {
    for (const PartialEntry& partial : partials) merger.add(partial);
  }
  return merger.take();
}

}  // namespace proflens
