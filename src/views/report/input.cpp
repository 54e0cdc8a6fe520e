#include "views/report/input.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/hash.h"
#include "base/hash_index.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

// The keys of the frame but its symbol, or those of the sample.
std::vector<ReportField> keys_of_kind(const ReportOptions& options, bool of_frame) {
  std::vector<ReportField> fields = options.order;
  std::erase_if(fields, [&](ReportField field) {
    return is_amount(field) || field == ReportField::symbol ||
           (spec_of(field).kind == FieldKind::frame_key) != of_frame;
  });
  return fields;
}

// Gives occurrences the same number if they agree in the given keys. Each key refines the numbers
// of those before it.
class KeyNumbering {
 public:
  KeyNumbering(const ReportKeys& keys, const std::vector<ReportField>& fields) : keys_(keys) {
    for (const ReportField field : fields) levels_.push_back({.field = field});
  }

  uint32_t number(const FrameOccurrence& occurrence) {
    uint32_t number = 0;
    for (Level& level : levels_) {
      const std::array<uint64_t, 2> key{number, keys_.identity(level.field, occurrence)};
      if (level.numbers.empty() || key != level.last_key) {
        const auto next = static_cast<uint32_t>(level.numbers.size());
        level.last_number = level.numbers.try_emplace(key, next).first->second;
        level.last_key = key;
      }
      number = level.last_number;
    }
    return number;
  }
  size_t count() const { return levels_.empty() ? 1 : levels_.back().numbers.size(); }

 private:
  struct Level {
    ReportField field{};
    HashMap<std::array<uint64_t, 2>, uint32_t> numbers;
    std::array<uint64_t, 2> last_key{};
    uint32_t last_number = 0;
  };

  const ReportKeys& keys_;
  std::vector<Level> levels_;
};

// A symbol can have as many values as there are frames, so its tables have the smallest entries.
struct FrameKey {
  uint32_t symbol_low = 0;
  uint32_t symbol_high = 0;
  uint32_t others = 0;

  bool operator==(const FrameKey&) const = default;
};

// For each key, the index of an earlier one that is equal, or else its own. Each thread takes the
// keys of some ranges of symbols, so that neighbours mostly stay on one thread.
std::vector<uint32_t> find_earlier_equals(std::span<const FrameKey> keys, unsigned threads) {
  std::vector<uint32_t> earlier(keys.size());
  parallel_for(threads, threads, [&](size_t shard) {
    constexpr uint32_t look_ahead = 16;
    const auto is_own = [&](uint32_t index) {
      const uint32_t mixed = (keys[index].symbol_low >> 12) * 0x9e3779b9;
      return (uint64_t{mixed} * threads) >> 32 == shard;
    };
    const auto hash_at = [&](uint32_t index) { return static_cast<uint32_t>(Hash{}(keys[index])); };
    HashIndex<FrameKeyId> firsts;
    firsts.reserve(keys.size() / threads / 2);
    for (uint32_t index = 0; index < keys.size(); ++index) {
      if (!is_own(index)) continue;
      if (index + look_ahead < keys.size()) firsts.prefetch(hash_at(index + look_ahead));
      earlier[index] = static_cast<uint32_t>(firsts.find_or_add(
          hash_at(index), [&](FrameKeyId other) { return keys[index_of(other)] == keys[index]; },
          [&] { return FrameKeyId{index}; }));
    }
  });
  return earlier;
}

}  // namespace

FrameKeys::FrameKeys(const Callchains& chains, const ReportKeys& keys,
                     const ReportOptions& options) {
  constexpr size_t keys_worth_a_thread = 30'000;
  const size_t roles = options.children ? 2 : 1;  // as a leaf, and in a chain
  const auto occurrence = [&](size_t index) {
    const size_t frame = options.children ? index / 2 : index;
    return FrameOccurrence{.frame = id_at<FrameId>(frame), .is_leaf = index == frame * roles};
  };
  std::vector<FrameKey> all(chains.frames().size() * roles);
  const unsigned threads = threads_for(all.size(), keys_worth_a_thread, options.jobs);
  KeyNumbering others(keys, keys_of_kind(options, true));
  for (size_t index = 0; index < all.size(); ++index) {
    all[index].others = others.number(occurrence(index));
  }
  if (options.has(ReportField::symbol)) {
    parallel_ranges(threads, all.size(), [&](size_t /*part*/, size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) {
        const uint64_t symbol = keys.symbol_identity(occurrence(index));
        all[index].symbol_low = static_cast<uint32_t>(symbol);
        all[index].symbol_high = static_cast<uint32_t>(symbol >> 32);
      }
    });
  }

  std::vector<uint32_t> ids = find_earlier_equals(all, threads);
  as_leaf.reserve(chains.frames().size());
  in_chain.reserve(options.children ? chains.frames().size() : 0);
  uint32_t next = 0;
  for (size_t index = 0; index < ids.size(); ++index) {
    ids[index] = ids[index] == index ? next++ : ids[ids[index]];
    (occurrence(index).is_leaf ? as_leaf : in_chain).add(FrameKeyId{ids[index]});
  }
  count = next;
}

ReportInput::ReportInput(const Profile& of, const ReportOptions& how, BinaryStore binaries)
    : profile(of),
      options(how),
      chains(of, how),
      keys(of, chains, how, binaries),
      frame_keys(chains, keys, how),
      sample_counts(of.sample_counts()) {
  if (sample_counts == no_id<SampleTypeId> && of.sample_types[of.sample_type].unit == "count") {
    sample_counts = of.sample_type;
  }
}

void assign_sample_keys(const ReportInput& input, std::vector<KeyedRow>& rows) {
  KeyNumbering numbering(input.keys, keys_of_kind(input.options, false));
  const bool by_context = std::ranges::none_of(input.options.order, [](ReportField field) {
    return spec_of(field).kind == FieldKind::stack_key;
  });
  IdVector<ContextId, SampleKeyId> known(input.profile.contexts.size(), no_id<SampleKeyId>);
  uint32_t event_count = 1;
  for (KeyedRow& row : rows) {
    const ContextId context = input.profile.rows[row.row].context;
    SampleKeyId& sample_key = known[context];
    if (!by_context || sample_key == no_id<SampleKeyId>)
      sample_key = SampleKeyId{numbering.number({.row = row.row, .context = context})};
    row.sample_key = sample_key;
    event_count = std::max(event_count, row.event_index + 1);
  }
  // A counting sort, by sample key and then event.
  const auto bucket = [&](const KeyedRow& row) {
    return (index_of(row.sample_key) * event_count) + row.event_index;
  };
  std::vector<uint32_t> next(numbering.count() * event_count);
  for (const KeyedRow& row : rows) ++next[bucket(row)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<KeyedRow> sorted(rows.size());
  for (const KeyedRow& row : rows) sorted[next[bucket(row)]++] = row;
  rows = std::move(sorted);
}

}  // namespace proflens
