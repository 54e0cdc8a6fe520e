#include "read/perf/held_batches.h"

namespace proflens {
namespace {

size_t bytes_held_by(const SampleBatch& batch) {
  if (!batch.block) return batch.samples.size() * sizeof(Sample);
  return batch.block->is_mapped ? batch.block->size : Block::buffer_bytes;
}

}  // namespace

void HeldBatches::push(SampleBatch batch) {
  constexpr size_t max_in_memory = size_t{64} << 20;
  Held& held = held_.emplace_back(Held{std::move(batch)});
  if (bytes_in_memory_ < max_in_memory) {
    bytes_in_memory_ += bytes_held_by(held.batch);
  } else {
    held.evicted = evict(held.batch);
    ++evicted_count_;
  }
}

std::optional<SampleBatch> HeldBatches::pop_until(uint64_t time) {
  if (held_.empty() || held_.front().batch.newest_time > time) return std::nullopt;
  Held held = std::move(held_.front());
  held_.pop_front();
  if (held.evicted) {
    restore(held.batch, *held.evicted);
    if (--evicted_count_ == 0) {
      scratch_.reset();
      scratch_size_ = 0;
    }
  } else {
    bytes_in_memory_ -= bytes_held_by(held.batch);
  }
  return std::move(held.batch);
}

uint64_t HeldBatches::oldest_time() const {
  uint64_t oldest = UINT64_MAX;
  for (const Held& held : held_) oldest = std::min(oldest, held.batch.oldest_time);
  return oldest;
}

HeldBatches::Evicted HeldBatches::evict(SampleBatch& batch) {
  static_assert(std::is_trivially_copyable_v<Sample>);
  const std::vector<Sample> samples = std::move(batch.samples);
  const std::shared_ptr<Block> block = std::move(batch.block);
  batch.runs = std::vector<SampleRun>();
  Evicted evicted{
      spill({reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(Sample)}),
      samples.size()};
  if (!block) return evicted;
  evicted.bytes_file = block->file;
  evicted.bytes_offset = block->file_offset;
  evicted.was_mapped = block->is_mapped;
  if (evicted.bytes_file == nullptr) {
    evicted.bytes_offset = spill({block->bytes, batch.byte_count});
    evicted.bytes_file = &*scratch_;
  }
  return evicted;
}

void HeldBatches::restore(SampleBatch& batch, const Evicted& evicted) {
  batch.samples.resize(evicted.sample_count);
  scratch_->read_at(evicted.samples_offset, {reinterpret_cast<char*>(batch.samples.data()),
                                             evicted.sample_count * sizeof(Sample)});
  batch.close();
  if (evicted.bytes_file == nullptr) return;
  if (evicted.was_mapped) {
    batch.block = map_block(*evicted.bytes_file, evicted.bytes_offset, batch.byte_count);
    return;
  }
  batch.block = pool_.take();
  batch.block->size =
      evicted.bytes_file->read_at(evicted.bytes_offset, {batch.block->bytes, batch.byte_count});
  if (batch.block->size < batch.byte_count) {
    throw Error::at_offset(batch.file, evicted.bytes_offset, "the file shrank as it was read");
  }
}

uint64_t HeldBatches::spill(std::string_view bytes) {
  if (!scratch_) scratch_ = File::scratch();
  scratch_->write(bytes);
  return std::exchange(scratch_size_, scratch_size_ + bytes.size());
}

}  // namespace proflens
