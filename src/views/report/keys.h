#pragma once

#include <string>
#include <string_view>

#include "symbolize/binary_store.h"
#include "views/report/callchains.h"

namespace proflens {

// Where a report's row was seen: as a sample's own function, or as a frame of its chain.
struct FrameOccurrence {
  RowId row{};
  FrameId frame{};
  bool own = true;
  ContextId context{};  // the row's
};

// Answers what each key is for a occurrence.
class ReportKeys {
 public:
  ReportKeys(const Profile& profile, const Callchains& chains, const ReportOptions& options,
             BinaryStore& binaries);

  // Equal for two occurrences exactly when the key does not tell them apart.
  uint64_t identity(ReportField key, const FrameOccurrence& occurrence) const;
  // For the keys that are names; empty where there is none.
  std::string_view name(ReportField key, const FrameOccurrence& occurrence) const;
  // perf shows a file offset in a sample's own row, and a run-time address in its callers'.
  uint64_t shown_address(const FrameOccurrence& occurrence) const;
  // The letter in "[k]".
  char level(const FrameOccurrence& occurrence) const;

  // Frames with equal numbers are one node of a call graph. Ties are shown in this order.
  const IdVector<FrameId, uint32_t>& graph_ids() const { return graph_ids_; }
  // "file:line" or "+offset" under -g address and srcline; else empty.
  std::string_view graph_position(FrameId frame) const;

 private:
  // What --sort srcline and srcfile show.
  struct SourceNames {
    StringId line{};
    StringId file{};
  };

  void number_symbols();
  void find_parents();
  void name_sources(BinaryStore& binaries);
  void number_graph_frames();
  const SourceNames& source_of(const FrameOccurrence& occurrence) const;

  const Profile& profile_;
  const Callchains& chains_;
  const ReportOptions& options_;
  StringPool names_;
  IdVector<ModuleId, StringId> module_names_;
  IdVector<FunctionId, uint32_t> symbol_ids_;
  IdVector<RowId, StringId> parents_;
  IdVector<FrameId, SourceNames> sources_;
  IdVector<FrameId, SourceNames> innermost_sources_;
  IdVector<FrameId, StringId> graph_positions_;
  IdVector<FrameId, uint32_t> graph_ids_;
};

}  // namespace proflens
