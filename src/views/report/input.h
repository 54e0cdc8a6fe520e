#pragma once

#include <vector>

#include "views/report/keys.h"

namespace proflens {

// Entries are told apart by the sort keys of the sample (comm, pid, ...) and of the frame (dso,
// symbol, ...). Each distinct combination of either has a number.
enum class SampleKeyId : uint32_t {};
enum class FrameKeyId : uint32_t {};

struct FrameKeys {
  FrameKeys(const Callchains& chains, const ReportKeys& keys, const ReportOptions& options);

  IdVector<FrameId, FrameKeyId> as_leaf;
  IdVector<FrameId, FrameKeyId> in_chain;
  size_t count = 0;
};

struct KeyedRow {
  RowId row{};
  SampleKeyId sample_key{};
  uint32_t event_index = 0;  // which of the table's events it belongs to
};

// What the stages of a report share.
struct ReportInput {
  // Keeps no binary, so that their memory can serve the later stages.
  ReportInput(const Profile& of, const ReportOptions& how, BinaryStore binaries);

  Weight samples_in(RowId row) const {
    return sample_counts == no_id<SampleTypeId> ? 1 : profile.weights[sample_counts][row];
  }

  const Profile& profile;
  const ReportOptions& options;
  const Callchains chains;
  const ReportKeys keys;
  const FrameKeys frame_keys;
  SampleTypeId sample_counts;
};

// Sets each row's sample key, and sorts the rows by it.
void assign_sample_keys(const ReportInput& input, std::vector<KeyedRow>& rows);

}  // namespace proflens
