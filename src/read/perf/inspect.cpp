#include "read/perf/inspect.h"

#include "perf_data/record_stream.h"
#include "read/perf/scanner.h"

namespace proflens {
namespace {

// A pipe's header is the records that come before any from the kernel.
void read_pipe_header(const Recording& recording, Diagnostics& diagnostics) {
  BlockPool pool;
  RecordStream stream(recording.sources()[0], recording.header()->order, pool, diagnostics);
  PerfHeader& header = *recording.header();
  for (RecordChunk chunk; stream.next(chunk);) {
    header.tracing_data += chunk.tracing_data;
    for (const auto& [other, samples_before] : chunk.others) {
      if (samples_before == 0) header.absorb(other.get());
    }
    if (!chunk.samples.empty()) break;
  }
}

}  // namespace

std::shared_ptr<const PerfHeader> inspect_recording(Input& input, bool count_records,
                                                    Diagnostics& diagnostics) {
  Recording recording(input, diagnostics);
  if (count_records) {
    const ReadOptions read_options;
    Scanner(recording, read_options, diagnostics, 1).run([](unsigned, const SampleBatch&) {});
  } else if (recording.header()->is_pipe) {
    read_pipe_header(recording, diagnostics);
  }
  return recording.header();
}

}  // namespace proflens
