#pragma once

#include <string>

#include "symbolize/binary_store.h"
#include "views/script/script_style.h"

namespace proflens {

// The ways in which `script` shows a location.
class PlaceTexts {
 public:
  PlaceTexts(const Profile& profile, BinaryStore& binaries, const ScriptStyle& style);

  // A line for each of its frames.
  std::string in_chain(LocationId id, ScriptFields fields) const;
  // As the sampled address, without a chain.
  std::string alone(LocationId id, ScriptFields fields) const;
  std::string as_end_of_branch(LocationId id, ScriptFields fields) const;
  std::string module_path(ModuleId id) const;

 private:
  std::string symbol_text(LocationId id, const Frame& frame, bool with_offset) const;
  std::string frame_text(LocationId id, const Frame& frame, bool inlined,
                         ScriptFields fields) const;
  std::string source_line(LocationId id, const Frame& frame, ScriptFields fields) const;

  const Profile& profile_;
  const ScriptStyle& style_;
  IdVector<LocationId, uint64_t> link_addresses_;  // or file offsets, where there is no symbol
};

}  // namespace proflens
