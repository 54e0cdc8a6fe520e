#include "base/index_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace proflens {

IndexOrder::IndexOrder(size_t count) : numbers_(count), slots_(count) {
  std::iota(slots_.begin(), slots_.end(), 0);
}

void IndexOrder::sort_by_numbers() {
  uint64_t varying = 0;
  for (const uint64_t number : numbers_) varying |= number ^ numbers_[0];
  for (int shift = std::countr_zero(varying); shift < 64 && (varying >> shift) != 0; shift += 32) {
    for (uint64_t& slot : slots_) {
      const auto index = static_cast<uint32_t>(slot);
      slot = (numbers_[index] >> shift) << 32 | index;
    }
    sort_by_upper_halves(static_cast<uint32_t>(varying >> shift));
  }
}

void IndexOrder::sort_by_upper_halves(uint32_t varying_bits) {
  constexpr int digit_bits = 11;
  constexpr uint32_t digit_mask = (1U << digit_bits) - 1;
  const auto upper_half = [](uint64_t slot) { return slot >> 32; };
  if (std::ranges::is_sorted(slots_, {}, upper_half)) return;
  if (slots_.size() < digit_mask / 4) {
    std::ranges::stable_sort(slots_, {}, upper_half);
    return;
  }
  spare_.resize(slots_.size());
  for (int shift = 0; shift < 32; shift += digit_bits) {
    if (((varying_bits >> shift) & digit_mask) == 0) continue;
    const auto digit_of = [shift](uint64_t slot) { return (slot >> (32 + shift)) & digit_mask; };
    std::array<uint32_t, digit_mask + 1> next{};
    for (const uint64_t slot : slots_) ++next[digit_of(slot)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const uint64_t slot : slots_) spare_[next[digit_of(slot)]++] = slot;
    slots_.swap(spare_);
  }
}

}  // namespace proflens
