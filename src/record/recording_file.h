#pragma once

#include "perf_data/write/perf_writer.h"

namespace proflens {

// Where a recording goes: a new file that only its owner may read; or, in perf's pipe format, a
// device, a FIFO, or standard output for "-".
class RecordingFile {
 public:
  // Proves that it can be written, and leaves the last recording alone.
  RecordingFile(std::string path, std::span<const DescribedEvent> events, FeatureSet features);
  RecordingFile(const RecordingFile&) = delete;
  RecordingFile& operator=(const RecordingFile&) = delete;
  ~RecordingFile();

  // Gives it its name. What had that name gets ".old" added to it.
  void publish();
  void add(const Round& round) {
    pipe_writer_ ? pipe_writer_->add(round) : file_writer_->add(round);
  }
  // Nothing for a pipe.
  std::optional<uint64_t> size() const;

 private:
  File open_file();
  void write_at(uint64_t offset, std::string_view bytes) const;

  std::string path_;
  std::string staged_path_;
  File file_;
  std::optional<PerfFileWriter> file_writer_;
  std::optional<PerfPipeWriter> pipe_writer_;
};

}  // namespace proflens
