#pragma once

#include <string>
#include <string_view>

#include "base/hash.h"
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

enum class SymbolOffset : uint8_t { never, unless_zero, always };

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
  const ReportOptions& options() const { return options_; }
  std::string_view text(StringId id) const { return profile_.strings[id]; }
  const Context& context(const FrameOccurrence& at) const { return profile_.contexts[at.context]; }
  const ReportFrame& frame(const FrameOccurrence& at) const { return chains_.frames()[at.frame]; }
  const SampleDetails& details(const FrameOccurrence& at) const {
    return profile_.details.of_samples[context(at).details];
  }
  // Another location of the same row, as if it were the sampled one.
  FrameOccurrence frame_of_stack(const FrameOccurrence& at, size_t index) const;

  // These are empty where there is none.
  std::string_view module_name(ModuleId id) const { return names_[module_names_[id]]; }
  std::string_view process_name(const FrameOccurrence& at) const;
  std::string_view label(size_t key_index, const FrameOccurrence& at) const;
  std::string_view module_name(const FrameOccurrence& at) const {
    return module_name(frame(at).module);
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
  // Tells apart the instructions of a symbol too.
  uint64_t address_identity(const FrameOccurrence& at) const;
  // "[.] name+0x1c", or an address after the level.
  std::string place_text(const FrameOccurrence& at, char level, SymbolOffset shows_offset) const;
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
  void name_processes();
  void name_labels();
  void find_link_addresses(BinaryStore& binaries);
  uint64_t symbol_offset(FrameId id) const;
  void name_sources();
  void number_graph_frames();
  const SourceNames& source_of(const FrameOccurrence& occurrence) const;

  const Profile& profile_;
  const Callchains& chains_;
  const ReportOptions& options_;
  StringPool names_;
  IdVector<ModuleId, StringId> module_names_;
  IdVector<FunctionId, uint32_t> symbol_ids_;
  IdVector<RowId, StringId> parents_;
  HashMap<int32_t, StringId> process_names_;
  std::vector<IdVector<LabelSetId, StringId>> label_values_;  // for each label key
  IdVector<FrameId, uint64_t> link_addresses_;
  IdVector<FrameId, SourceNames> sources_;
  IdVector<FrameId, SourceNames> innermost_sources_;
  IdVector<FrameId, StringId> graph_positions_;
  IdVector<FrameId, uint32_t> graph_ids_;
};

}  // namespace proflens
