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

Places::Places(const Callchains& chains, const ReportKeys& keys, const ReportOptions& options) {
  // A symbol can have as many values as there are frames, so its table has the smallest entries.
  struct Place {
    uint32_t symbol_low;
    uint32_t symbol_high;
    uint32_t others;
    bool operator==(const Place&) const = default;
  };
  const size_t frames = chains.frames().size();
  KeyNumbering others(keys, keys_of_kind(options, true));
  const bool by_symbol = options.has(ReportField::symbol);
  HashMap<Place, PlaceId> ids;
  if (by_symbol) ids.reserve(frames);
  std::pair<Place, PlaceId> last;
  const auto number = [&](const FrameOccurrence& occurrence) {
    const uint64_t symbol = by_symbol ? keys.symbol_identity(occurrence) : 0;
    const Place place{static_cast<uint32_t>(symbol), static_cast<uint32_t>(symbol >> 32),
                      others.number(occurrence)};
    if (ids.empty() || place != last.first) {
      last = {place, ids.try_emplace(place, id_at<PlaceId>(ids.size())).first->second};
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
      places(chains, keys, how),
      sample_counts(of.sample_counts()) {
  if (sample_counts == no_id<SampleTypeId> && of.sample_types[of.sample_type].unit == "count") {
    sample_counts = of.sample_type;
  }
}

void assign_scopes(const ReportInput& input, std::vector<ScopedRow>& rows) {
  KeyNumbering numbering(input.keys, keys_of_kind(input.options, false));
  const bool by_context = std::ranges::none_of(input.options.order, [](ReportField field) {
    return spec_of(field).kind == FieldKind::stack_key;
  });
  IdVector<ContextId, ScopeId> known(input.profile.contexts.size(), no_id<ScopeId>);
  uint32_t members = 1;
  for (ScopedRow& row : rows) {
    const ContextId context = input.profile.rows[row.row].context;
    ScopeId& scope = known[context];
    if (!by_context || scope == no_id<ScopeId>)
      scope = ScopeId{numbering.number({.row = row.row, .context = context})};
    row.scope = scope;
    members = std::max(members, row.member + 1);
  }
  // A counting sort, by scope and then member.
  const auto bucket = [&](const ScopedRow& row) {
    return (index_of(row.scope) * members) + row.member;
  };
  std::vector<uint32_t> next(numbering.count() * members);
  for (const ScopedRow& row : rows) ++next[bucket(row)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<ScopedRow> sorted(rows.size());
  for (const ScopedRow& row : rows) sorted[next[bucket(row)]++] = row;
  rows = std::move(sorted);
}

}  // namespace proflens
