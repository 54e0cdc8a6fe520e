#pragma once

#include <memory>
#include <optional>
#include <set>

#include "base/diagnostics.h"
#include "debug_files/search_paths.h"
#include "model/module.h"

namespace proflens {

class Binary;
class DebugFileFinder;
struct ProgramText;

// A module without a build id may get one from the file at its path.
inline const std::string& download_key(const Module& module) {
  return module.build_id.empty() ? module.path : module.build_id;
}

// Finds and opens each module's files once. Copies share the open files, which are closed with the
// last copy. Thread-safe.
class BinaryStore {
 public:
  BinaryStore(SearchPaths paths, Diagnostics& diagnostics);

  // A copy that downloads only for the modules with these keys, or for all if there is no list.
  BinaryStore downloading(std::optional<std::set<std::string>> keys) const;
  // A store that shares no file with this one, and has its limit on downloads.
  BinaryStore searching(SearchPaths paths) const;

  // Lives as long as any copy. A module whose files are missing has a Binary with no symbols.
  const Binary& open(const Module& module);
  // Makes open() answer with the functions and files that a histogram was divided by.
  void adopt(const Module& module, const std::shared_ptr<const ProgramText>& text);
  const SearchPaths& paths() const;
  const DebugFileFinder& debug_files() const;

 private:
  struct Cache;
  std::shared_ptr<Cache> cache_;
  std::optional<std::set<std::string>> downloadable_;  // all, if there is no list
};

}  // namespace proflens
