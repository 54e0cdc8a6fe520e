#include "perf_data/file_chunks.h"

#include <algorithm>

#include "base/arena.h"

namespace proflens {
namespace {

constexpr uint64_t record_alignment = 8;
constexpr uint64_t mapped_range_bytes = huge_page_bytes;
// The rest of the buffer is for the record that reaches into the next range.
constexpr uint64_t copied_range_bytes = Block::buffer_bytes - 4096;

bool needs_stream(const Record& record, std::endian order) {
  return record.type == RecordType::tracing_data || record.type == RecordType::auxtrace ||
         is_compressed_record(record.type) || changes_events(record, order);
}

}  // namespace

FileChunks::FileChunks(const RecordSource& source, std::endian order, BlockPool& pool, bool maps)
    : source_(source), order_(order), pool_(pool), maps_(maps) {}

// Mapped ranges begin at a huge page, so that the kernel can map its large pages whole.
uint64_t FileChunks::start_of_range(size_t index) const {
  const uint64_t bytes = maps_ ? mapped_range_bytes : copied_range_bytes;
  const uint64_t origin = source_.offset - (maps_ ? source_.offset % bytes : 0);
  return std::clamp(origin + (index * bytes), source_.offset, source_.end);
}

void FileChunks::guess(size_t range, FileChunk& chunk) const {
  const uint64_t from = start_of_range(range);
  const uint64_t until = start_of_range(range + 1);
  const std::string_view bytes = load_block(from, until, chunk);
  const size_t most = std::min(max_record_bytes, until - from);
  size_t skipped = 0;
  while (range > 0 && skipped < most && !seems_to_begin_records(bytes.substr(skipped))) {
    skipped = std::min(skipped + record_alignment, most);
  }
  split_bytes(bytes.substr(skipped), from + skipped, until, chunk);
}

void FileChunks::split(uint64_t from, uint64_t until, FileChunk& chunk) const {
  split_bytes(load_block(from, until, chunk), from, until, chunk);
}

std::string_view FileChunks::load_block(uint64_t from, uint64_t until, FileChunk& chunk) const {
  const File& file = *source_.file;
  const uint64_t end = std::min(source_.end, until + max_record_bytes);
  chunk.clear();
  if (maps_) {
    file.require_size(source_.end);
    const uint64_t start = from - (from % huge_page_bytes);
    chunk.block = map_block(file, start, end - start);
    return {chunk.block->bytes + (from - start), end - from};
  }
  chunk.block = pool_.take();
  Block& block = *chunk.block;
  block.size = std::min<uint64_t>(Block::buffer_bytes, end - from);
  block.file = &file;
  block.file_offset = from;
  if (const size_t count = file.read_at(from, {block.bytes, block.size}); count < block.size) {
    throw Error::at_offset(source_.name, from + count, "the file shrank as it was read");
  }
  return {block.bytes, block.size};
}

bool FileChunks::seems_to_begin_records(std::string_view bytes) const {
  constexpr int enough_records = 4;
  constexpr size_t max_type = 127;
  for (int seen = 0; seen < enough_records && bytes.size() >= record_header_bytes; ++seen) {
    const RecordHeader header(bytes.data(), order_);
    if (index_of(header.type) == 0 || index_of(header.type) > max_type || header.size == 0 ||
        header.size % record_alignment != 0) {
      return false;
    }
    bytes.remove_prefix(std::min<size_t>(header.size, bytes.size()));
  }
  return true;
}

void FileChunks::split_bytes(std::string_view bytes, uint64_t from, uint64_t until,
                             FileChunk& chunk) const {
  uint64_t position = from;
  while (position < until && bytes.size() >= record_header_bytes) {
    const RecordHeader header(bytes.data(), order_);
    if (!header.fits(bytes.size())) break;
    const Record record = header.record_at(bytes.data(), position + record_header_bytes);
    if (record.type == RecordType::sample) [[likely]] {
      // Field by field: a copy of the whole would wait for the stores that made it.
      chunk.samples.emplace_back(record.type, record.misc, record.body, record.file_offset);
      if (maps_) prefetch_mapped_sample(bytes, header.size);
    } else if (needs_stream(record, order_)) {
      break;
    } else {
      chunk.add_other(record);
    }
    position += header.size;
    bytes.remove_prefix(header.size);
  }
  chunk.begin = from;
  chunk.end = position;
}

}  // namespace proflens
