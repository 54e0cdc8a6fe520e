// The one rule for inclusive weight: a stack counts once for a function, however often recursion
// puts that function on it. A set of the functions seen on each stack would cost more than the
// sum. So stacks are numbered in the order in which they are visited, and each sum remembers up to
// which number it has counted:
//
//   stack 0, weight 5: main f g f    f's sum takes 5 at the first f, and nothing at the second
//   stack 1, weight 2: main f        it takes 2, since it has only counted stack 0
//
// A node of a call tree stands for all the stacks below it. In preorder these are a range of
// numbers, so the same rule passes over the nested calls of a recursive function.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/weight.h"

namespace proflens {

// It does not check for overflow, which would slow the innermost loop of every view: see
// add_magnitude().
class InclusiveSum {
 public:
  // Returns whether the stack counted. No stack may come after one with a higher number.
  bool add(uint32_t stack, Weight weight) {
    const bool counts = take(stack, weight);
    counted_until_ = stack + 1;
    return counts;
  }
  // For the stacks from `first` up to `end`, which together weigh `weight`.
  void add(uint32_t first, uint32_t end, Weight weight) {
    take(first, weight);
    counted_until_ = std::max(counted_until_, end);
  }
  // With the sum that another thread made of other stacks.
  void join(const InclusiveSum& other) { weight_ += other.weight_; }

  Weight weight() const { return weight_; }
  bool has_counted() const { return counted_until_ != 0; }

 private:
  bool take(uint32_t first, Weight weight) {
    const bool counts = first >= counted_until_;
    // A mask, since a branch on recursion cannot be predicted.
    weight_ += weight & -static_cast<Weight>(counts);
    return counts;
  }

  Weight weight_ = 0;
  uint32_t counted_until_ = 0;
};

// Call this once for each stack. If it does not throw, no InclusiveSum of them can overflow.
inline void add_magnitude(Weight& magnitude, Weight weight) {
  add_weight(magnitude, weight < 0 ? multiply_weight(weight, -1) : weight);
}

}  // namespace proflens
