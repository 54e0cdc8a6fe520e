#pragma once

#include <map>
#include <vector>

#include "read/perf/sample_batch.h"

namespace proflens {

// Keeps the records of ReadOptions::listed_records until their threads' names are known.
class RecordList {
 public:
  RecordList(const PerfHeader& header, const std::vector<uint32_t>& types)
      : header_(header), types_(types) {}

  bool wants(RecordType type) const;
  // `event` is null for a record that perf itself has made, which belongs to no thread.
  void add(const Record& record, const PerfEvent* event, RecordOrder moment);
  // Moves those from before a time to the profile.
  void take_before(uint64_t time, const ProcessTracker& tracker, Profile& profile);

 private:
  struct Waiting {
    ListedRecord record;
    int32_t named_tid = 0;
  };

  const PerfHeader& header_;
  const std::vector<uint32_t>& types_;
  std::multimap<RecordOrder, Waiting> waiting_;
};

}  // namespace proflens
