// Lines and inlined frames, in two steps: find_sources reads a module's debug data and may run
// beside other modules; SourceFrames then enters the result into the profile.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/hash.h"
#include "dwarf/source_point.h"
#include "model/profile.h"
#include "model/read_options.h"
#include "symbolize/binary.h"

namespace proflens {

struct ModuleSources {
  struct Entry {
    SourcePoint point;
    uint64_t address = 0;  // link-time
    bool expand = false;   // into inlined frames
  };
  std::vector<Entry> entries;  // one for each location, or none at all
  // By the place of the name in the debug data.
  HashMap<const void*, std::string> demangled;
  Arena memory;
};

ModuleSources find_sources(const Profile& profile, std::span<const LocationId> locations,
                           const Binary& binary, const ReadOptions& read_options, unsigned jobs);

class SourceFrames {
 public:
  SourceFrames(Profile& profile, const ModuleSources& sources)
      : profile_(profile), sources_(sources) {}

  // Sets the frames of the module's location number `index`, which lies in `function`.
  void add(LocationId location, size_t index, FunctionId function);

 private:
  StringId intern_file(std::string_view path);
  FunctionId inlined_function(const SourceScope& scope, FunctionId host, StringId file);

  struct InlinedKey {
    StringId name;
    FunctionId host;
    bool operator==(const InlinedKey&) const = default;
  };

  Profile& profile_;
  const ModuleSources& sources_;
  std::vector<Frame> chain_;
  HashMap<const void*, StringId> files_;
  HashMap<const SourceScope*, std::pair<FunctionId, FunctionId>> host_and_function_;
  HashMap<InlinedKey, FunctionId> inlined_;
};

}  // namespace proflens
