#pragma once

#include <vector>

#include "analyze/report/keys.h"

namespace proflens {

struct Amounts {
  Weight children = 0;
  Weight self = 0;
  Weight system = 0;
  Weight user = 0;
  Weight samples = 0;

  void add(const Amounts& other);
  Weight of(ReportField field) const;
};

// Entries are told apart by the keys of the sample (their scope) and of the frame (their place).
enum class ScopeId : uint32_t {};
enum class PlaceId : uint32_t {};

// A row of the report.
struct ReportEntry {
  Sighting sighting;  // the earliest
  ScopeId scope{};
  PlaceId place{};
  uint32_t longest_chain = 0;
  std::vector<Amounts> amounts;     // one for each event of the table
  std::vector<ReportEntry> nested;  // the next level of a hierarchy
  bool nested_too_small = false;    // it has such entries, but all are under the percent limit
};

struct Places {
  Places(const Chains& chains, const ReportKeys& keys, const ReportOptions& options);

  IdVector<StepId, PlaceId> as_leaf;
  IdVector<StepId, PlaceId> in_chain;
  size_t count = 0;
};

struct ScopedRow {
  RowId row{};
  ScopeId scope{};
  uint32_t member = 0;  // which of the table's events it belongs to
};

// What the stages of a report share.
struct ReportInput {
  ReportInput(const Profile& of, const ReportOptions& how, BinaryStore& binaries);

  Weight samples_in(RowId row) const;

  const Profile& profile;
  const ReportOptions& options;
  const Chains chains;
  const ReportKeys keys;
  const Places places;
  MeasureId sample_measure = no_id<MeasureId>;
};

// Sets each row's scope, and sorts the rows by it.
void assign_scopes(const ReportInput& input, std::vector<ScopedRow>& rows);

// In no particular order.
std::vector<ReportEntry> sum_entries(const ReportInput& input, std::span<const ScopedRow> rows,
                                     size_t members);

}  // namespace proflens
