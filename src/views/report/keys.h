#pragma once

#include <string>
#include <string_view>

#include "symbolize/binary_store.h"
#include "views/report/callchains.h"

namespace proflens {

// One appearance of a frame in a row of the profile. Sort keys are evaluated on it.
struct FrameOccurrence {
  RowId row{};
  FrameId frame{};
  bool is_leaf = true;  // the sampled function, and not a frame of its chain
  ContextId context{};  // the row's
};

// What the keys of fields.h are made of, worked out once for a profile.
class ReportKeys {
 public:
  ReportKeys(const Profile& profile, const Callchains& chains, const ReportOptions& options,
             BinaryStore& binaries);

  // Equal for two occurrences exactly when the key does not tell them apart.
  uint64_t identity(ReportField key, const FrameOccurrence& occurrence) const;
  // Empty where there is none.
  std::string_view name(ReportField key, const FrameOccurrence& occurrence) const;

  const Profile& profile() const { return profile_; }
  std::string_view text(StringId id) const { return profile_.strings[id]; }
  const Context& context(const FrameOccurrence& at) const { return profile_.contexts[at.context]; }
  const ReportFrame& frame(const FrameOccurrence& at) const { return chains_.frames()[at.frame]; }
  // These are empty where there is none.
  std::string_view module_name(const FrameOccurrence& at) const {
    return names_[module_names_[frame(at).module]];
  }
  std::string_view symbol_name(const FrameOccurrence& at) const {
    return frame(at).resolved() ? profile_.name_of(frame(at).function) : "";
  }
  std::string_view parent(const FrameOccurrence& at) const { return text(parents_[at.row]); }
  std::string_view source_line(const FrameOccurrence& at) const {
    return names_[source_of(at).line];
  }
  std::string_view source_file(const FrameOccurrence& at) const {
    return names_[source_of(at).file];
  }
  // Tells apart symbols, and the addresses that have none.
  uint64_t symbol_identity(const FrameOccurrence& at) const;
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
