#pragma once

#include <string>

#include "base/diagnostics.h"
#include "binary/binary_store.h"
#include "load/store/selection.h"
#include "model/needs.h"
#include "model/profile.h"
#include "model/summarize.h"
#include "read/format.h"
#include "select/filters.h"

namespace proflens {

// What the flags that all commands share say about loading.
struct LoadOptions {
  SearchPaths paths;
  std::string input_format;  // empty to detect it
  std::string event;
  unsigned jobs = 1;
  StoreSelection selection;
  std::string sample_index;
  bool short_names = false;
  Filters filters;
  bool wall = false;
};

// The one way in for commands: detect, read, symbolize, select. Threads may load at once.
class Loader {
 public:
  Loader(LoadOptions options, Diagnostics& diagnostics);

  // Unless needs.all_events is set and no event is named, a profile comes back with one event.
  ProfileOrSummary load(const std::string& path, const Needs& needs);
  // Refuses a listing, which has no samples.
  Profile load_profile(const std::string& path, const Needs& needs);
  Summary load_summary(const std::string& path, const Needs& needs,
                       Granularity granularity = Granularity::function, bool with_calls = false);

  BinaryStore& binaries() { return binaries_; }
  const LoadOptions& options() const { return options_; }

 private:
  void finish(Profile& profile, const Needs& needs, BinaryStore& binaries);
  void finish(Summary& summary);

  LoadOptions options_;
  Diagnostics& diagnostics_;
  BinaryStore binaries_;
};

}  // namespace proflens
