#include "symbolize/histogram.h"

#include <algorithm>

namespace proflens {

Weight CounterWords::sum(size_t first, size_t last) const {
  Weight sum = 0;  // 4 GiB of words cannot overflow it
  for (size_t index = first; index < last; ++index) sum += (*this)[index];
  return sum;
}

Histogram::Histogram(ProgramText text, Straddle rule, Detail detail)
    : text_(std::make_shared<const ProgramText>(std::move(text))),
      rule_(rule),
      detail_(detail),
      counts_(text_->symbols.size()) {}

void Histogram::add(const Bucket& bucket) {
  if (bucket.count == 0) return;
  if (rule_ == Straddle::in_proportion) {
    divide_in_proportion(bucket);
    return;
  }
  uint64_t deciding = bucket.address;
  uint64_t other = bucket.address + bucket.width - 1;
  if (rule_ == Straddle::last_byte) std::swap(deciding, other);
  // At the edge of the text, the deciding byte may belong to no function.
  if (!credit_owner(deciding, bucket) && !credit_owner(other, bucket)) {
    credit_nobody(bucket.address, bucket.count);
  }
}

void Histogram::add_words(const CounterWords& words, size_t first, size_t last, uint64_t address,
                          uint64_t width) {
  for (size_t index = first; index < last; ++index) {
    if (words[index] == 0) continue;
    const uint64_t start = address + ((index - first) * width);
    // Unless buckets are kept, those that lie wholly in one function can go as one.
    const TextSymbol& symbol = text_->symbols[symbol_below(start)];
    const bool merge = detail_ == Detail::functions && start >= symbol.start && start < symbol.end;
    const size_t run =
        merge ? std::clamp<size_t>((symbol.end - start) / width, 1, last - index) : 1;
    add({start, run * width, words.sum(index, index + run)});
    index += run - 1;
  }
}

size_t Histogram::symbol_below(uint64_t address) {
  const std::vector<TextSymbol>& symbols = text_->symbols;
  constexpr size_t nearby = 8;
  for (size_t near = recent_; near < std::min(recent_ + nearby, symbols.size()); ++near) {
    if (address >= symbols[near].start && address < symbols[near].end) return recent_ = near;
  }
  const auto above =
      std::ranges::upper_bound(symbols.begin() + 1, symbols.end(), address, {}, &TextSymbol::start);
  return recent_ = static_cast<size_t>(above - symbols.begin()) - 1;
}

bool Histogram::credit_owner(uint64_t address, const Bucket& bucket) {
  const size_t index = symbol_below(address);
  if (address < text_->symbols[index].start || address >= text_->symbols[index].end) return false;
  credit(index, bucket);
  return true;
}

void Histogram::credit(size_t function, const Bucket& bucket) {
  add_weight(in_functions_, bucket.count);
  counts_[function] += bucket.count;
  if (detail_ == Detail::functions) return;
  const TextSymbol& symbol = text_->symbols[function];
  const uint64_t first = std::clamp(bucket.address, symbol.start, symbol.end - 1);
  const uint64_t last = std::clamp(bucket.address + bucket.width - 1, first, symbol.end - 1);
  shares_.push_back({{first, last - first + 1, bucket.count}, function});
}

void Histogram::credit_nobody(uint64_t address, Weight count) {
  const bool in_text = address >= text_->base && address < text_->symbols.back().end;
  add_weight(in_text ? unknown_ : outside_, count);
}

// Rounds the running sum and not each part, so that the parts add up to the count.
void Histogram::divide_in_proportion(const Bucket& bucket) {
  const uint64_t first = bucket.address / 2;
  const uint64_t units = std::max<uint64_t>(bucket.width / 2, 1);
  const auto count_below = [&](uint64_t address) {
    const __uint128_t covered = std::clamp(address / 2, first, first + units) - first;
    return static_cast<Weight>((covered * bucket.count + units / 2) / units);
  };
  Weight left = bucket.count;
  for (size_t index = symbol_below(bucket.address);
       index < counts_.size() && text_->symbols[index].start / 2 < first + units; ++index) {
    const TextSymbol& symbol = text_->symbols[index];
    const Weight part = count_below(symbol.end) - count_below(symbol.start);
    if (part > 0) credit(index, {bucket.address, bucket.width, part});
    left -= part;
  }
  credit_nobody(bucket.address, left);
}

}  // namespace proflens
