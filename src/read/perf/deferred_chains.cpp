#include "read/perf/deferred_chains.h"

namespace proflens {
namespace {

constexpr uint64_t deferred_user_marker = static_cast<uint64_t>(-640);
constexpr size_t marker_and_cookie_bytes = 16;

std::string_view chain_in_body(const Sample& sample, Cursor body) {
  body.skip(sample.source->layout.fixed_bytes);
  return read_sample_tail(sample.source->attribute, body).chain;
}

std::string word_in_order(uint64_t word, std::endian order) {
  if (order != std::endian::native) word = swap_bytes(word);
  return {reinterpret_cast<const char*>(&word), sizeof word};
}

}  // namespace

bool DeferredChains::is_deferred(const Sample& sample, Cursor body) {
  const std::string_view chain = chain_in_body(sample, body);
  return chain.size() >= marker_and_cookie_bytes &&
         load<uint64_t>(chain.end() - marker_and_cookie_bytes, body.order()) ==
             deferred_user_marker;
}

void DeferredChains::add_sample(const Sample& sample, std::string_view body) {
  const std::string_view chain = chain_in_body(sample, {body, header_.order, header_.file});
  waiting_.emplace(load<uint64_t>(chain.end() - 8, header_.order),
                   Waiting{sample, std::string(body)});
}

void DeferredChains::add_user_chain(Cursor body) {
  const auto [first, last] = waiting_.equal_range(body.u64());
  const std::string_view user_chain = body.take_array(body.u64(), 8);
  for (auto entry = first; entry != last; ++entry) join(entry->second, user_chain);
  waiting_.erase(first, last);
}

void DeferredChains::give_up_waiting() {
  for (const auto& [cookie, waiting] : waiting_) join(waiting, "");
  waiting_.clear();
}

std::vector<SampleBatch> DeferredChains::take_batches() {
  for (SampleBatch& batch : batches_) batch.close();
  return std::exchange(batches_, {});
}

uint64_t DeferredChains::oldest_time() const {
  uint64_t oldest = UINT64_MAX;
  for (const auto& entry : waiting_) oldest = std::min(oldest, entry.second.sample.moment.time);
  return oldest;
}

void DeferredChains::join(const Waiting& waiting, std::string_view user_chain) {
  const std::endian order = header_.order;
  const std::string_view chain = chain_in_body(waiting.sample, {waiting.body, order, header_.file});
  std::string entries(chain.substr(0, chain.size() - marker_and_cookie_bytes));
  entries.append(word_in_order(user_chain_marker, order)).append(user_chain);
  std::string body = waiting.body;
  body.replace(chain.data() - 8 - waiting.body.data(), 8 + chain.size(),
               word_in_order(entries.size() / 8, order) + entries);

  if (batches_.empty() || batches_.back().block->size + body.size() > Block::buffer_bytes) {
    batches_.push_back({.block = pool_.take(), .file = header_.file});
  }
  Block& block = *batches_.back().block;
  Sample& sample = batches_.back().samples.emplace_back(waiting.sample);
  sample.body_offset = static_cast<uint32_t>(block.size);
  sample.body_size = static_cast<uint32_t>(body.size());
  block.size += body.copy(&block.bytes[block.size], body.size());
}

}  // namespace proflens
