// Java Flight Recorder's files, from the JDK and from async-profiler: a run of chunks, of which
// only one is in memory at a time.
#include <fmt/core.h>

#include <algorithm>

#include "exec/parallel.h"
#include "exec/progress.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/jfr/recording.h"

namespace proflens {
namespace jfr {
namespace {

constexpr uint16_t newest_major = 2;

class ChunkReader {
 public:
  ChunkReader(Input& input, const ReadContext& context)
      : input_(input), context_(context), recording_(context, input.name()) {}

  Profile read() && {
    Progress progress("Reading", Progress::Unit::bytes, input_.size());
    try {
      while (!input_.peek(1).empty() && add_chunk()) {
        progress.advance(bytes_.size());
        stop_if_cancelled();
      }
    } catch (const CutShort&) {
      lacks_end_ = true;
    }
    if (chunks_ == 0) {
      throw Error::in_file(input_.name(), "the file is cut short, inside its first chunk");
    }
    if (lacks_end_) {
      context_.diagnostics.warn(fmt::format(
          "{}: the file is cut short, or is still being written; its first {} bytes are read",
          input_.name(), offset_));
    }
    Profile profile = std::move(recording_).finish();
    profile.metadata.is_cut_short = lacks_end_;
    return profile;
  }

 private:
  Error error(std::string_view cause) const {
    return Error::at_offset(input_.name(), offset_, cause);
  }

  // The header's size is believed only as far as the bytes come.
  bool fill(uint64_t size) {
    constexpr uint64_t least_step = uint64_t{16} << 20;
    const std::optional<uint64_t> file_size = input_.size();
    if (file_size && size > *file_size - offset_) return false;
    if (size > limits::whole_input_bytes) throw error(too_large("a chunk"));
    if (file_size && size > bytes_.capacity()) std::string().swap(bytes_);
    for (size_t filled = 0; filled < size; filled = bytes_.size()) {
      bytes_.resize(file_size ? size : std::min(size, std::max(2 * filled, least_step)));
      if (input_.read(std::span(bytes_).subspan(filled)) < bytes_.size() - filled) return false;
    }
    return true;
  }

  // False if the file ends inside it.
  bool add_chunk() {
    const bool follows_unfinished = std::exchange(lacks_end_, true);
    const std::string_view head = input_.peek(ChunkHeader::bytes);
    if (!ChunkHeader::magic.starts_with(head.substr(0, ChunkHeader::magic.size()))) {
      if (follows_unfinished) return false;  // with what was written since its last flush
      throw error("expected the start of a JFR chunk");
    }
    if (head.size() < ChunkHeader::bytes) return false;
    const ChunkHeader header(Cursor(head, std::endian::big, input_.name(), offset_));
    if (header.major == 0) {
      throw error(
          fmt::format("JFR version 0.{}, from Oracle's JDK 7 or 8, is not read", header.minor));
    }
    if (!header.is_finished && header.metadata_position == 0) return false;
    try {
      if (header.size < ChunkHeader::bytes) throw error("a chunk is smaller than its header");
      if (!fill(header.size)) return false;
      recording_.add(Chunk(header, {bytes_, input_.name(), offset_}));
    } catch (const Error& problem) {
      if (header.major <= newest_major) throw;
      throw error(fmt::format("JFR version {}.{} is not laid out like version {}: {}", header.major,
                              header.minor, newest_major, problem.cause()));
    }
    ++chunks_;
    offset_ += header.size;
    lacks_end_ = follows_unfinished || !header.is_finished;
    return true;
  }

  Input& input_;
  const ReadContext& context_;
  FlightRecording recording_;
  std::string bytes_;
  uint64_t offset_ = 0;
  size_t chunks_ = 0;
  bool lacks_end_ = false;
};

Match detect_jfr(Input& input) {
  return input.peek(ChunkHeader::magic.size()) == ChunkHeader::magic ? Match::certain : Match::no;
}

AnyProfile read_jfr(Input& input, const ReadContext& context) {
  return ChunkReader(input, context).read();
}

}  // namespace
}  // namespace jfr

extern const Format jfr_format{
    .name = "jfr", .detect = jfr::detect_jfr, .read = jfr::read_jfr, .has_intervals = true};

}  // namespace proflens
