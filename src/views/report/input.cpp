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
    return is_amount(field) || field == ReportField::symbol || is_frame_key(field) != of_frame;
  });
  return fields;
}

// Gives occurrences the same number if they agree in the given keys.
template <class Id, size_t MostKeys>
class KeyNumbering {
 public:
  KeyNumbering(const ReportKeys& keys, std::vector<ReportField> fields)
      : keys_(keys), fields_(std::move(fields)) {}

  Id number(const FrameOccurrence& occurrence) {
    std::array<uint64_t, MostKeys> key{};
    for (size_t index = 0; index < fields_.size(); ++index) {
      key[index] = keys_.identity(fields_[index], occurrence);
    }
    if (ids_.empty() || key != last_key_) {
      last_id_ = ids_.try_emplace(key, id_at<Id>(ids_.size())).first->second;
      last_key_ = key;
    }
    return last_id_;
  }
  size_t count() const { return ids_.size(); }

 private:
  const ReportKeys& keys_;
  std::vector<ReportField> fields_;
  HashMap<std::array<uint64_t, MostKeys>, Id> ids_;
  std::array<uint64_t, MostKeys> last_key_{};
  Id last_id_{};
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
  KeyNumbering<uint32_t, 3> others(keys, keys_of_kind(options, true));
  const bool by_symbol = options.has(ReportField::symbol);
  HashMap<Place, PlaceId> ids;
  if (by_symbol) ids.reserve(frames);
  std::pair<Place, PlaceId> last;
  const auto number = [&](const FrameOccurrence& occurrence) {
    const uint64_t symbol = by_symbol ? keys.identity(ReportField::symbol, occurrence) : 0;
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
    as_leaf.add(number({.frame = frame, .own = true}));
    if (options.children) in_chain.add(number({.frame = frame, .own = false}));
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
  KeyNumbering<ScopeId, 7> numbering(input.keys, keys_of_kind(input.options, false));
  const bool by_context = !input.options.has(ReportField::parent);
  IdVector<ContextId, ScopeId> known(input.profile.contexts.size(), no_id<ScopeId>);
  uint32_t members = 1;
  for (ScopedRow& row : rows) {
    const ContextId context = input.profile.rows[row.row].context;
    ScopeId& scope = known[context];
    if (!by_context || scope == no_id<ScopeId>)
      scope = numbering.number({.row = row.row, .context = context});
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
