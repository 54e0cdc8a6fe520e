#pragma once

#include <memory>

#include "base/diagnostics.h"
#include "binary/search_paths.h"
#include "model/module.h"

namespace proflens {

class Binary;
class CompanionFinder;
struct ProgramText;

// Finds and opens each module's files once, for all inputs of a command. Thread-safe.
class BinaryStore {
 public:
  BinaryStore(SearchPaths paths, Diagnostics& diagnostics);
  ~BinaryStore();

  // Lives as long as the store. A module whose files are missing has a Binary with no symbols.
  const Binary& open(const Module& module);
  // Makes open() answer with the functions and files that a histogram was divided by.
  void adopt(const Module& module, std::shared_ptr<const ProgramText> text);
  const SearchPaths& paths() const { return paths_; }
  const CompanionFinder& companions() const;
  // A store for one bundle. This one hands it the modules whose symbol_file is in that bundle.
  BinaryStore& add_bundle(SearchPaths paths);

 private:
  struct Cache;
  SearchPaths paths_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace proflens
