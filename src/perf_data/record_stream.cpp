#include "perf_data/record_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/arena.h"
#include "io/file.h"

namespace proflens {

RecordStream::RecordStream(RecordSource source, std::endian order, BlockPool& pool,
                           Diagnostics& diagnostics, Progress* progress)
    : source_(std::move(source)),
      order_(order),
      pool_(pool),
      diagnostics_(diagnostics),
      progress_(progress),
      plain_{pool.take()},
      inflated_{pool.take()} {}

bool RecordStream::next(Record& record) {
  while (inside_compressed_) {
    if (split_record(inflated_, record)) return true;
    inside_compressed_ = decompress_more();
  }
  if (payload_to_skip_ > 0) [[unlikely]] {
    skip_payload();
  }
  while (!split_record(plain_, record)) {
    if (!read_more()) {
      report_leftovers();
      return false;
    }
  }
  if (record.type >= RecordType::attribute) [[unlikely]] {
    prepare_for_contents(record);
  }
  return true;
}

bool RecordStream::next(RecordChunk& chunk) {
  chunk.clear();
  try {
    if (!failure_) fill(chunk);
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  chunk.tracing_data = std::exchange(tracing_data_, {});
  if (!chunk.samples.empty() || !chunk.others.empty()) return true;
  if (failure_) std::rethrow_exception(failure_);
  return false;
}

void RecordStream::fill(RecordChunk& chunk) {
  constexpr size_t max_others = 4096;
  if (next_sample_) {
    chunk.block = current_->block;
    split_samples(*std::exchange(next_sample_, std::nullopt), chunk.samples);
  }
  for (Record record; !has_ended_ && chunk.others.size() < max_others;) {
    if (!next(record)) {
      has_ended_ = true;
    } else if (record.type != RecordType::sample) {
      if (is_compressed_record(record.type)) record.body = {};  // its records follow
      chunk.add_other(record);
    } else if (chunk.samples.empty() || chunk.block == current_->block) {
      chunk.block = current_->block;
      split_samples(record, chunk.samples);
    } else {
      next_sample_ = record;
      return;
    }
  }
}

// Adds a sample, and those that lie right behind it.
void RecordStream::split_samples(Record record, std::vector<Record>& samples) {
  Window& window = *current_;
  std::string_view rest(window.block->bytes + window.position, window.unsplit());
  samples.push_back(record);
  while (rest.size() >= record_header_bytes) {
    const RecordHeader header(rest.data(), order_);
    if (header.type != RecordType::sample || !header.fits(rest.size())) break;
    if (&window == &plain_) record.file_offset += record.body.size() + record_header_bytes;
    record = samples.emplace_back(header.record_at(rest.data(), record.file_offset));
    if (maps_) prefetch_mapped_sample(rest, header.size);
    rest.remove_prefix(header.size);
  }
  window.position = window.block->size - rest.size();
}

bool RecordStream::split_record(Window& window, Record& record) {
  if (window.unsplit() < record_header_bytes) return false;
  const char* start = &window.block->bytes[window.position];
  const RecordHeader header(start, order_);
  const size_t size = header.size;
  const uint64_t offset =
      &window == &plain_ ? window.block->file_offset + window.position : compressed_offset_;
  if (size < record_header_bytes) [[unlikely]] {
    throw Error::at_offset(source_.name, offset,
                           fmt::format("a record of {} bytes is shorter than its header", size));
  }
  if (size > window.unsplit()) return false;
  record = header.record_at(start, offset + record_header_bytes);
  window.position += size;
  current_ = &window;
  if (trimmer_ && changes_events(record, order_)) trimmer_.reset();
  return true;
}

// Some records announce bytes that their size leaves out, or hold other records.
void RecordStream::prepare_for_contents(const Record& record) {
  Cursor body(record.body, order_, source_.name, record.file_offset);
  keeps_payload_ = record.type == RecordType::tracing_data;
  switch (record.type) {
    case RecordType::tracing_data: payload_to_skip_ = body.u32(); return;
    case RecordType::auxtrace: payload_to_skip_ = body.u64(); return;
    case RecordType::compressed: compressed_ = record.body; break;
    case RecordType::compressed2: compressed_ = body.take(body.u64()); break;
    default: return;
  }
  if (!decompressor_) decompressor_ = zstd_decompressor("in this record");
  compressed_offset_ = record.file_offset - record_header_bytes;
  inside_compressed_ = true;
}

void RecordStream::skip_payload() {
  do {
    const uint64_t skipped = std::min<uint64_t>(payload_to_skip_, plain_.unsplit());
    if (keeps_payload_ && tracing_data_.size() < max_tracing_bytes) {
      tracing_data_.append(&plain_.block->bytes[plain_.position], skipped);
    }
    plain_.position += skipped;
    payload_to_skip_ -= skipped;
  } while (payload_to_skip_ > 0 && read_more());
}

// A block is filled in steps, each of which is still in the processor's cache when it is split.
std::span<char> RecordStream::make_room(Window& window) {
  constexpr size_t step = Block::buffer_bytes / 4;
  if (window.block->size == Block::buffer_bytes) {
    const std::string_view rest(window.block->bytes + window.position, window.unsplit());
    std::shared_ptr<Block> next = pool_.take();
    std::memmove(next->bytes, rest.data(), rest.size());
    next->size = rest.size();
    window = {std::move(next)};
  }
  Block& block = *window.block;
  return {block.bytes + block.size, std::min(step, Block::buffer_bytes - block.size)};
}

// Blocks begin at a huge page, so that the kernel can map its large pages whole.
bool RecordStream::map_more() {
  source_.file->require_size(source_.end);
  if (source_.offset == source_.end) return false;
  const uint64_t unsplit_at = source_.offset - plain_.unsplit();
  const uint64_t start = unsplit_at - (unsplit_at % huge_page_bytes);
  const uint64_t end = std::min(source_.end, start + (2 * huge_page_bytes) + max_record_bytes);
  plain_ = {map_block(*source_.file, start, end - start), unsplit_at - start};
  if (progress_ != nullptr) progress_->advance(end - source_.offset);
  source_.offset = end;
  return true;
}

bool RecordStream::read_more() {
  if (maps_) return map_more();
  std::span<char> room = make_room(plain_);
  room = room.first(std::min<uint64_t>(room.size(), source_.end - source_.offset));
  Block& block = *plain_.block;
  // Only once, since another thread may be decoding the front of the block.
  if (plain_.position == 0) {
    block.file = source_.file;
    block.file_offset = source_.offset - block.size;
  }
  const size_t count = source_.file != nullptr ? source_.file->read_at(source_.offset, room)
                                               : source_.pipe->read(room);
  if (source_.file != nullptr && count < room.size()) {
    throw Error::at_offset(source_.name, source_.offset + count, "the file shrank as it was read");
  }
  block.size += count;
  source_.offset += count;
  if (progress_ != nullptr) progress_->advance(count);
  return count > 0;
}

size_t RecordStream::bytes_to_next_record() const {
  if (inflated_.unsplit() < record_header_bytes) return 0;
  return RecordHeader(&inflated_.block->bytes[inflated_.position], order_).size -
         inflated_.unsplit();
}

bool RecordStream::decompress_more() {
  std::span<char> room = make_room(inflated_);
  // What follows a trimmed sample has to be moved, so it is only enough for the next header.
  if (trimmer_) room = room.first(std::min(room.size(), bytes_to_next_record() + 256));
  Block& block = *inflated_.block;
  try {
    const size_t count = decompressor_->run(compressed_, room);
    block.size += count;
    if (trimmer_) {
      block.size = inflated_.position +
                   trimmer_->trim({block.bytes + inflated_.position, inflated_.unsplit()});
    }
    return count > 0 || !compressed_.empty();
  } catch (const Error& error) {
    throw Error::at_offset(source_.name, compressed_offset_, error.what());
  }
}

void RecordStream::report_leftovers() {
  // A writer that is killed may leave its last mark larger than the data; see write/perf_writer.h.
  if (plain_.unsplit() == record_header_bytes &&
      RecordHeader(&plain_.block->bytes[plain_.position], order_).type ==
          RecordType::finished_round) {
    plain_.position += record_header_bytes;
  }
  if (!is_cut_short()) return;
  const uint64_t offset = source_.offset - plain_.unsplit();
  if (!source_.may_be_cut) {
    throw Error::at_offset(source_.name, offset, "a record runs past the end of the data");
  }
  diagnostics_.warn(
      fmt::format("{}: the last record, at offset {}, is cut short; every whole sample is used",
                  source_.name, offset));
}

}  // namespace proflens
