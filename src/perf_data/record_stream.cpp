#include "perf_data/record_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "base/arena.h"
#include "io/file.h"

namespace proflens {

std::shared_ptr<Block> map_block(const File& file, uint64_t offset, size_t size) {
  struct MappedBlock {
    MappedFile mapping;
    Block block;
  };
  const std::shared_ptr<MappedBlock> both(new MappedBlock{{file, offset, size}});
  both->block = {const_cast<char*>(both->mapping.bytes().data()), size, &file, offset, true};
  return {both, &both->block};
}

void BlockPool::FreeSlab::operator()(void* slab) const { std::free(slab); }

std::shared_ptr<Block> BlockPool::take() {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) add_slab();
  char* buffer = spare_.back();
  spare_.pop_back();
  lock.unlock();
  const auto give_back = [this](Block* block) {
    const std::unique_ptr<Block> used(block);
    const std::scoped_lock returning(mutex_);
    spare_.push_back(used->bytes);
  };
  return {new Block{buffer}, give_back};
}

// A round can keep tens of megabytes waiting. Huge pages spare their faults and TLB misses, but
// would cost a small file more than they save, so the first buffers come singly.
void BlockPool::add_slab() {
  constexpr size_t single_buffers = 8;
  constexpr size_t cache_line_bytes = 64;
  const bool is_single = slabs_.size() < single_buffers;
  const size_t size = is_single ? Block::buffer_bytes : 2 * huge_page_bytes;
  void* slab = std::aligned_alloc(is_single ? cache_line_bytes : huge_page_bytes, size);
  if (slab == nullptr) throw std::bad_alloc();
  slabs_.emplace_back(slab);
  ask_for_huge_pages(slab, size);
  for (size_t at = 0; at < size; at += Block::buffer_bytes) {
    spare_.push_back(static_cast<char*>(slab) + at);
  }
}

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

bool RecordStream::split_record(Window& window, Record& record) {
  if (window.unsplit() < record_header_bytes) return false;
  const char* start = &window.block->bytes[window.position];
  const size_t size = load<uint16_t>(start + 6, order_);
  const uint64_t offset =
      &window == &plain_ ? window.block->file_offset + window.position : compressed_offset_;
  if (size < record_header_bytes) [[unlikely]] {
    throw Error::at_offset(source_.name, offset,
                           fmt::format("a record of {} bytes is shorter than its header", size));
  }
  if (size > window.unsplit()) return false;
  record = {RecordType{load<uint32_t>(start, order_)},
            load<uint16_t>(start + 4, order_),
            {start + record_header_bytes, size - record_header_bytes},
            offset + record_header_bytes};
  window.position += size;
  current_ = &window;
  return true;
}

// Some records announce bytes that their size leaves out, or hold other records.
void RecordStream::prepare_for_contents(const Record& record) {
  Cursor body(record.body, order_, source_.name, record.file_offset);
  keeps_payload_ = record.type == RecordType::tracing_data && tracing_data_ != nullptr;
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
    if (keeps_payload_ && tracing_data_->size() < max_tracing_bytes) {
      tracing_data_->append(&plain_.block->bytes[plain_.position], skipped);
    }
    plain_.position += skipped;
    payload_to_skip_ -= skipped;
  } while (payload_to_skip_ > 0 && read_more());
}

// A block is filled in steps, each of which is still in the processor's cache when it is split.
std::span<char> RecordStream::make_room(Window& window) {
  constexpr size_t step = Block::buffer_bytes / 4;
  if (overwrites_ || window.block->size == Block::buffer_bytes) {
    const std::string_view rest(window.block->bytes + window.position, window.unsplit());
    std::shared_ptr<Block> next = overwrites_ ? window.block : pool_.take();
    std::memmove(next->bytes, rest.data(), rest.size());
    next->size = rest.size();
    window = {std::move(next)};
  }
  Block& block = *window.block;
  return {block.bytes + block.size, std::min(step, Block::buffer_bytes - block.size)};
}

// Blocks begin at a huge page, so that the kernel can map its large pages whole.
bool RecordStream::map_more() {
  constexpr uint64_t longest_record = UINT16_MAX;
  source_.file->require_size(source_.end);
  if (source_.offset == source_.end) return false;
  const uint64_t unsplit_at = source_.offset - plain_.unsplit();
  const uint64_t start = unsplit_at - (unsplit_at % huge_page_bytes);
  const uint64_t end = std::min(source_.end, start + (2 * huge_page_bytes) + longest_record);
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
  block.file = source_.file;
  block.file_offset = source_.offset - block.size;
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

bool RecordStream::decompress_more() {
  const std::span<char> room = make_room(inflated_);
  Block& block = *inflated_.block;
  try {
    const size_t count = decompressor_->run(compressed_, room);
    block.size += count;
    return count > 0 || !compressed_.empty();
  } catch (const Error& error) {
    throw Error::at_offset(source_.name, compressed_offset_, error.what());
  }
}

void RecordStream::report_leftovers() {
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
