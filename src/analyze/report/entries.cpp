// Summing children visits every frame of every distinct stack, so it must not hash. Rows come
// sorted by scope; within one scope, a plain array indexed by place holds the sums.
#include "analyze/report/entries.h"

#include <array>
#include <numeric>

#include "base/hash.h"
#include "base/parallel.h"

namespace proflens {
namespace {

// Numbers sightings by the frame's keys or by the sample's.
template <class Id, size_t MostKeys>
class KeyNumbering {
 public:
  KeyNumbering(const ReportKeys& keys, const ReportOptions& options, bool of_frame) : keys_(keys) {
    for (const ReportField field : options.order) {
      if (!is_amount(field) && is_frame_key(field) == of_frame) fields_.push_back(field);
    }
  }

  Id number(const Sighting& sighting) {
    std::array<uint64_t, MostKeys> key{};
    for (size_t index = 0; index < fields_.size(); ++index) {
      key[index] = keys_.identity(fields_[index], sighting);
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

struct PartialEntry {
  ScopedRow in;
  PlaceId place;
  Sighting sighting;
  uint32_t longest_chain;
  Amounts amounts;
};

// One thread's sums.
class PlaceSums {
 public:
  explicit PlaceSums(const ReportInput& input)
      : input_(input), hot_(input.places.count), cold_(input.places.count) {}

  std::vector<PartialEntry> sum(std::span<const ScopedRow> rows) {
    for (const ScopedRow& row : rows) {
      if (constexpr ptrdiff_t look_ahead = 4; &rows.back() - &row >= look_ahead) {
        prefetch_chain((&row)[look_ahead].row);
      }
      add_row(row.row);
      const ScopedRow* next = &row + 1;
      if (&row == &rows.back() || next->scope != row.scope || next->member != row.member)
        flush(row);
    }
    return std::move(partials_);
  }

 private:
  // What every frame touches, kept small for the cache.
  struct Hot {
    RowId counted_in = no_id<RowId>;
    uint32_t longest_chain = 0;
    Weight children = 0;
    uint64_t first_time = UINT64_MAX;
  };
  struct Cold {
    Sighting sighting;
    Amounts amounts;
  };

  void prefetch_chain(RowId row) const {
    constexpr uint32_t steps_per_line = 64 / sizeof(StepId);
    const Chain chain = input_.options.children ? input_.chains.chain(row) : Chain{};
    for (uint32_t at = 0; at < chain.size(); at += steps_per_line) __builtin_prefetch(&chain[at]);
  }

  void add_row(RowId row) {
    const Profile& profile = input_.profile;
    const Weight weight = profile.weight_of(row);
    const uint64_t time = std::min(profile.rows[row].first_time, UINT64_MAX - 1);
    // No sum can overflow if this one does not, which spares the inner loop a check.
    add_weight(magnitude_, weight < 0 ? multiply_weight(weight, -1) : weight);
    Hot* const hot_at = hot_.data();
    const auto count = [=](PlaceId place, uint32_t chain_length) {
      Hot& hot = hot_at[index_of(place)];
      // Recursion counts once. A branch on that would be mispredicted all the time.
      hot.children += weight & -Weight{hot.counted_in != row};
      hot.counted_in = row;
      hot.longest_chain = std::max(hot.longest_chain, chain_length);
      return time < hot.first_time;
    };

    const Chain chain = input_.options.children ? input_.chains.chain(row) : Chain{};
    const StepId leaf = input_.chains.leaf(row);
    const PlaceId own = input_.places.as_leaf[leaf];
    const CpuMode mode = profile.context_of(row).mode;
    if (count(own, chain.size())) note_earliest(own, {row, leaf, true}, time);
    cold_[own].amounts.add({.self = weight,
                            .system = mode == CpuMode::kernel ? weight : 0,
                            .user = mode == CpuMode::user ? weight : 0,
                            .samples = input_.samples_in(row)});
    const PlaceId* const place_of_step = input_.places.in_chain.data();
    for (uint32_t at = 0; at < chain.size(); ++at) {
      const PlaceId place = place_of_step[index_of(chain[at])];
      if (count(place, chain.size() - at)) [[unlikely]] {
        note_earliest(place, {row, chain[at], false}, time);
      }
    }
  }

  void note_earliest(PlaceId place, Sighting sighting, uint64_t time) {
    if (std::exchange(hot_[place].first_time, time) == UINT64_MAX) touched_.push_back(place);
    cold_[place].sighting = sighting;
  }

  void flush(const ScopedRow& in) {
    for (const PlaceId place : touched_) {
      const Hot hot = std::exchange(hot_[place], {});
      Cold cold = std::exchange(cold_[place], {});
      cold.amounts.children = hot.children;
      partials_.push_back({in, place, cold.sighting, hot.longest_chain, cold.amounts});
    }
    touched_.clear();
  }

  const ReportInput& input_;
  IdVector<PlaceId, Hot> hot_;
  IdVector<PlaceId, Cold> cold_;
  Weight magnitude_ = 0;
  std::vector<PlaceId> touched_;
  std::vector<PartialEntry> partials_;
};

}  // namespace

void Amounts::add(const Amounts& other) {
  add_weight(children, other.children);
  add_weight(self, other.self);
  add_weight(system, other.system);
  add_weight(user, other.user);
  add_weight(samples, other.samples);
}

Weight Amounts::of(ReportField field) const {
  switch (field) {
    case ReportField::children: return children;
    case ReportField::system: return system;
    case ReportField::user: return user;
    case ReportField::samples: return samples;
    default: return self;
  }
}

Places::Places(const Chains& chains, const ReportKeys& keys, const ReportOptions& options) {
  KeyNumbering<PlaceId, 4> numbering(keys, options, true);
  for (const StepId step : chains.steps().ids()) {
    as_leaf.add(numbering.number({.step = step, .own = true}));
    if (options.children) in_chain.add(numbering.number({.step = step, .own = false}));
  }
  count = numbering.count();
}

ReportInput::ReportInput(const Profile& of, const ReportOptions& how, BinaryStore& binaries)
    : profile(of),
      options(how),
      chains(of, how),
      keys(of, chains, how, binaries),
      places(chains, keys, how) {
  if (of.measures[of.measure].unit == "count") sample_measure = of.measure;
  for (const MeasureId measure : of.measures.ids()) {
    if (of.measures[measure].name == "samples") sample_measure = measure;
  }
}

Weight ReportInput::samples_in(RowId row) const {
  return sample_measure == no_id<MeasureId> ? 1 : profile.weights[sample_measure][row];
}

void assign_scopes(const ReportInput& input, std::vector<ScopedRow>& rows) {
  KeyNumbering<ScopeId, 7> numbering(input.keys, input.options, false);
  const bool by_context = !input.options.has(ReportField::parent);
  IdVector<ContextId, ScopeId> known(input.profile.contexts.size(), no_id<ScopeId>);
  uint32_t members = 1;
  for (ScopedRow& row : rows) {
    ScopeId& scope = known[input.profile.rows[row.row].context];
    if (!by_context || scope == no_id<ScopeId>) scope = numbering.number({.row = row.row});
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

std::vector<ReportEntry> sum_entries(const ReportInput& input, std::span<const ScopedRow> rows,
                                     size_t members) {
  constexpr size_t rows_worth_a_thread = 20'000;
  const auto parts = static_cast<unsigned>(
      std::min<size_t>(input.options.jobs, 1 + (rows.size() / rows_worth_a_thread)));
  std::vector<std::vector<PartialEntry>> partials(parts);
  parallel_ranges(parts, rows.size(), [&](size_t part, size_t begin, size_t end) {
    partials[part] = PlaceSums(input).sum(rows.subspan(begin, end - begin));
  });

  // An entry takes its looks from the leader's samples if it has any.
  const auto earliness = [&](const Sighting& sighting) {
    return std::pair(input.profile.context_of(sighting.row).event,
                     input.profile.rows[sighting.row].first_time);
  };
  std::vector<ReportEntry> entries;
  HashMap<std::array<size_t, 2>, size_t> known;
  for (const auto& part : partials) {
    for (const PartialEntry& partial : part) {
      const auto [found, is_new] =
          known.try_emplace({index_of(partial.in.scope), index_of(partial.place)}, entries.size());
      if (is_new) {
        entries.push_back(
            {partial.sighting, partial.in.scope, partial.place, 0, std::vector<Amounts>(members)});
      }
      ReportEntry& entry = entries[found->second];
      if (earliness(partial.sighting) < earliness(entry.sighting))
        entry.sighting = partial.sighting;
      entry.longest_chain = std::max(entry.longest_chain, partial.longest_chain);
      entry.amounts[partial.in.member].add(partial.amounts);
    }
  }
  return entries;
}

}  // namespace proflens
