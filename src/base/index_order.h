#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace proflens {

// Orders the indexes below a count by one number after another, the least significant first.
// A stable radix sort, which neither the standard library nor Boost has: it reads each item once
// and in sequence, where comparing items would look them up over and over.
class IndexOrder {
 public:
  explicit IndexOrder(size_t count);

  // Indexes with equal numbers keep their order.
  template <class NumberOf>
  void sort_by(NumberOf number_of) {
    for (size_t index = 0; index < numbers_.size(); ++index) numbers_[index] = number_of(index);
    sort_by_numbers();
  }
  // The same in two steps, so that several threads can fill in the numbers.
  std::span<uint64_t> numbers() { return numbers_; }
  void sort_by_numbers();

  size_t size() const { return slots_.size(); }
  uint32_t operator[](size_t position) const { return static_cast<uint32_t>(slots_[position]); }

 private:
  void sort_by_upper_halves(uint32_t varying_bits);

  std::vector<uint64_t> numbers_;
  std::vector<uint64_t> slots_;  // 32 bits of a number, above an index
  std::vector<uint64_t> spare_;
};

}  // namespace proflens
