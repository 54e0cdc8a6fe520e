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

// Finds and opens each module's files once, for all inputs of a command. Thread-safe.
class BinaryStore {
 public:
  BinaryStore(SearchPaths paths, Diagnostics& diagnostics);
  // Shares the files of another store, and downloads only for the modules with these keys.
  BinaryStore(const BinaryStore& shared, std::set<std::string> downloadable);
  ~BinaryStore();

  // Lives as long as the store. A module whose files are missing has a Binary with no symbols.
  const Binary& open(const Module& module);
  // Makes open() answer with the functions and files that a histogram was divided by.
  void adopt(const Module& module, const std::shared_ptr<const ProgramText>& text);
  const SearchPaths& paths() const { return paths_; }
  const DebugFileFinder& debug_files() const;
  // A store for one bundle. This one hands it the modules whose symbol_file is in that bundle.
  BinaryStore& add_bundle(SearchPaths paths);

 private:
  struct Cache;
  SearchPaths paths_;
  Diagnostics& diagnostics_;
  std::shared_ptr<Cache> cache_;
  std::optional<std::set<std::string>> downloadable_;  // all, if there is no list
};

}  // namespace proflens
