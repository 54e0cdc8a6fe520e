#include "views/report/input.h"

#include <array>
#include <numeric>

#include "base/hash.h"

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

}  // namespace

FrameKeys::FrameKeys(const Callchains& chains, const ReportKeys& keys,
                     const ReportOptions& options) {
  // A symbol can have as many values as there are frames, so its table has the smallest entries.
  struct FrameKey {
    uint32_t symbol_low;
    uint32_t symbol_high;
    uint32_t others;
    bool operator==(const FrameKey&) const = default;
  };
  const size_t frames = chains.frames().size();
  KeyNumbering others(keys, keys_of_kind(options, true));
  const bool by_symbol = options.has(ReportField::symbol);
  HashMap<FrameKey, FrameKeyId> ids;
  if (by_symbol) ids.reserve(frames);
  std::pair<FrameKey, FrameKeyId> last;
  const auto number = [&](const FrameOccurrence& occurrence) {
    const uint64_t symbol = by_symbol ? keys.symbol_identity(occurrence) : 0;
    const FrameKey frame_key{static_cast<uint32_t>(symbol), static_cast<uint32_t>(symbol >> 32),
                             others.number(occurrence)};
    if (ids.empty() || frame_key != last.first) {
      last = {frame_key, ids.try_emplace(frame_key, id_at<FrameKeyId>(ids.size())).first->second};
    }
    return last.second;
  };
  as_leaf.reserve(frames);
  in_chain.reserve(options.children ? frames : 0);
  for (const FrameId frame : chains.frames().ids()) {
    as_leaf.add(number({.frame = frame, .is_leaf = true}));
    if (options.children) in_chain.add(number({.frame = frame, .is_leaf = false}));
  }
  count = ids.size();
}

ReportInput::ReportInput(const Profile& of, const ReportOptions& how, BinaryStore& binaries)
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
