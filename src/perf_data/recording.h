#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/diagnostics.h"
#include "io/input.h"
#include "perf_data/header.h"

namespace proflens {

// A run of records: a stretch of a file, or the rest of a pipe.
struct RecordSource {
  std::string name;
  const File* file = nullptr;
  Input* pipe = nullptr;
  uint64_t offset = 0;
  uint64_t end = UINT64_MAX;
  bool may_be_cut = true;  // else a partial record at its end is an error
};

// A perf.data file, pipe or directory whose header has been read.
class Recording {
 public:
  Recording(Input& input, Diagnostics& diagnostics);

  const std::shared_ptr<PerfHeader>& header() const { return header_; }
  // A directory has several, which overlap in time.
  const std::vector<RecordSource>& sources() const { return sources_; }
  std::optional<uint64_t> data_bytes() const;

 private:
  void open_stream(Input& input, Diagnostics& diagnostics);
  void open_file_mode(const File& file, Diagnostics& diagnostics);
  void open_thread_files(const std::string& directory);

  std::shared_ptr<PerfHeader> header_ = std::make_shared<PerfHeader>();
  std::vector<RecordSource> sources_;
  std::optional<Input> directory_data_;
  std::deque<File> thread_files_;
};

bool is_perf_recording(Input& input);

}  // namespace proflens
