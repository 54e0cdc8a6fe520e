// What proflens and proflens-fleet both know of a store.
#pragma once

#include <string>
#include <vector>

#include "io/file.h"

namespace proflens {

// The file that makes a directory a fleet store. It holds the schema's version.
inline std::string store_marker(const std::string& store) { return store + "/_proflens_store"; }

inline bool is_store(const std::string& path) { return is_regular_file(store_marker(path)); }

// Which profiles of a fleet store to read, as typed. fleet/profile_filter.h gives the meaning.
struct StoreSelection {
  std::vector<std::string> where;
  std::string since;
  std::string until;

  bool empty() const { return where.empty() && since.empty() && until.empty(); }
};

// What is counted. Empty for each profile's own default.
struct SeriesChoice {
  std::string event;
  std::string sample_index;  // a sample type's name, or its position from 0
};

// The label that tells a fleet's services apart. Each has its own replicas, so their costs add up.
inline constexpr std::string_view service_label = "service";
// The label of profiles that are whole runs of a benchmark, and no windows on a running service.
inline constexpr std::string_view benchmark_label = "benchmark";

// For a view of each value of a label.
struct LabelGrouping {
  std::string by;            // a label of profiles or of samples, or day or week; empty for none
  bool in_cores = false;     // where durations are known
  bool is_optional = false;  // so a label that is not there is no error
};

// The part of a store that a command is about.
struct StoreQuery {
  std::string path;
  StoreSelection selection;
  SeriesChoice series;
  unsigned jobs = 1;
  LabelGrouping grouping;
};

}  // namespace proflens
