#pragma once

#include <cstdint>

#include "base/error.h"

namespace proflens {

// Integer weights keep totals exact, whatever the order of addition.
using Weight = int64_t;

inline void add_weight(Weight& sum, Weight weight) {
  if (__builtin_add_overflow(sum, weight, &sum)) [[unlikely]] {
    throw Error("the weights add up to more than 64 bits can hold");
  }
}

inline Weight multiply_weight(Weight weight, int64_t factor) {
  Weight product = 0;
  if (__builtin_mul_overflow(weight, factor, &product)) [[unlikely]] {
    throw Error("a scaled weight is more than 64 bits can hold");
  }
  return product;
}

inline double percent_of(Weight part, Weight total) {
  return total == 0 ? 0.0 : 100.0 * static_cast<double>(part) / static_cast<double>(total);
}

}  // namespace proflens
