#pragma once

#include <cstdint>

#include "base/error.h"

namespace proflens {

// Integer weights keep totals exact, whatever the order of addition.
using Weight = int64_t;

class WeightOverflow : public Error {
 public:
  using Error::Error;
};

// Apart, since a function that throws is too large for the compiler to inline.
[[noreturn, gnu::cold, gnu::noinline]] inline void throw_weight_overflow(const char* cause) {
  throw WeightOverflow(cause);
}

inline void add_weight(Weight& sum, Weight weight) {
  if (__builtin_add_overflow(sum, weight, &sum))
    throw_weight_overflow("the weights add up to more than 64 bits can hold");
}

inline Weight multiply_weight(Weight weight, int64_t factor) {
  Weight product = 0;
  if (__builtin_mul_overflow(weight, factor, &product))
    throw_weight_overflow("a scaled weight is more than 64 bits can hold");
  return product;
}

// Arithmetic does not know whose weights it has, so this puts the file in its error.
template <class Work>
auto naming_overflow(std::string_view file, const Work& work) {
  try {
    return work();
  } catch (const WeightOverflow& overflow) {
    throw Error::in_file(file, overflow.cause());
  }
}

inline double percent_of(Weight part, Weight total) {
  return total == 0 ? 0.0 : 100.0 * static_cast<double>(part) / static_cast<double>(total);
}

}  // namespace proflens
