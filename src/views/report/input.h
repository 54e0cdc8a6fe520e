#pragma once

#include <vector>

#include "views/report/keys.h"

namespace proflens {

// Entries are told apart by the keys of the sample (their scope) and of the frame (their place).
enum class ScopeId : uint32_t {};
enum class PlaceId : uint32_t {};

struct Places {
  Places(const Callchains& chains, const ReportKeys& keys, const ReportOptions& options);

  IdVector<FrameId, PlaceId> as_leaf;
  IdVector<FrameId, PlaceId> in_chain;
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

  Weight samples_in(RowId row) const {
    return sample_counts == no_id<SampleTypeId> ? 1 : profile.weights[sample_counts][row];
  }

  const Profile& profile;
  const ReportOptions& options;
  const Callchains chains;
  const ReportKeys keys;
  const Places places;
  SampleTypeId sample_counts;
};

// Sets each row's scope, and sorts the rows by it.
void assign_scopes(const ReportInput& input, std::vector<ScopedRow>& rows);

}  // namespace proflens
