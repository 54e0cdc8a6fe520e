#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/diagnostics.h"
#include "load/opened_input.h"
#include "load/store/store.h"
#include "model/profile.h"
#include "model/read_options.h"
#include "query/filters.h"
#include "query/summarize.h"
#include "read/format.h"
#include "symbolize/binary_store.h"

namespace proflens {

// What the flags that all commands share say about loading.
struct LoadOptions {
  SearchPaths paths;
  std::string input_format;  // empty to detect it
  std::string event;
  unsigned jobs = 1;
  StoreSelection selection;
  LabelGrouping grouping;  // a store puts that label on its samples
  std::string sample_index;
  bool short_names = false;
  Filters filters;
  bool wall = false;
  bool function_bounds = false;  // asked for, in a command that has none by default
  // Filters::inlines is meant for the profiles among the inputs, so a listing does not refuse it.
  bool inlines_spare_listings = false;
};

// An input that has been read, and is yet to be symbolized and filtered.
struct UnfinishedInput {
  AnyProfile data;
  std::unique_ptr<OpenedInput> opened;  // null for a store

  bool awaits_symbols() const;
};

// With the files that its addresses point into. A bundle's files stay open only while these live.
template <class Data>
struct WithBinaries {
  Data data;
  BinaryStore binaries;
};

// The one way in for commands: detect, read, symbolize, select. Threads may load at once.
class Loader {
 public:
  Loader(LoadOptions options, Diagnostics& diagnostics);

  // Unless needs.all_events is set and no event is named, a profile comes back with one event.
  AnyProfile load(const std::string& path, const ReadOptions& read_options);
  // `unfiltered` is shown a profile before it has names, and before filters take rows out.
  WithBinaries<AnyProfile> load_with_binaries(
      const InputSource& source, const ReadOptions& read_options,
      const std::function<void(const Profile&)>& unfiltered = nullptr);
  // load() in two steps, between which ReadOptions::inlines may change.
  UnfinishedInput read(const InputSource& source, const ReadOptions& read_options);
  AnyProfile finish(UnfinishedInput input, const ReadOptions& read_options);

  // Refuses a listing, which has no samples.
  WithBinaries<Profile> load_profile(const InputSource& source, const ReadOptions& read_options);

  // The same, but passes the samples on while it reads, where the format allows. The parts so far
  // hold all samples from before `complete_before`, which is UINT64_MAX for the last one.
  using PartHandler =
      std::function<void(Profile part, BinaryStore& binaries, uint64_t complete_before)>;
  void load_in_parts(const std::string& path, const ReadOptions& read_options,
                     const PartHandler& take);

  Diagnostics& diagnostics() { return diagnostics_; }
  const LoadOptions& options() const { return options_; }

 private:
  struct Findings;
  using RawPartHandler =
      std::function<void(Profile part, OpenedInput& opened, uint64_t complete_before)>;

  UnfinishedInput read(const InputSource& source, const ReadOptions& read_options,
                       const RawPartHandler& take_part);
  BinaryStore binaries_for_views(OpenedInput* opened) const;
  void finish_profile(Profile& profile, OpenedInput* opened, const ReadOptions& read_options,
                      Findings& findings);
  void choose_weights(Profile& profile, const ReadOptions& read_options);
  void finish_listing(FlatProfile& flat_profile);

  LoadOptions options_;
  Diagnostics& diagnostics_;
  BinaryStore binaries_;  // shared by all inputs but bundles
};

// Throws UsageError.
void refuse_repeated_standard_input(std::span<const std::string> paths);

}  // namespace proflens
