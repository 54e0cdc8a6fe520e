#include "base/common_bytes.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>

#include "base/cursor.h"

namespace proflens {
namespace {

enum class From : uint8_t { front, back };

// Where the `size` bytes lie that come after `done` others.
template <From from>
const char* next_bytes(const char* origin, size_t done, size_t size) {
  return from == From::front ? origin + done : origin - done - size;
}

// Of a mask that has a bit set for each difference, and the first byte in its lowest bits.
template <From from, class Mask>
size_t equal_bits(Mask differences) {
  return from == From::front ? std::countr_zero(differences) : std::countl_zero(differences);
}

template <From from>
size_t compare_words(const char* left, const char* right, size_t most) {
  constexpr size_t word = sizeof(uint64_t);
  size_t done = 0;
  for (; done + word <= most; done += word) {
    const uint64_t differences =
        load<uint64_t>(next_bytes<from>(left, done, word), std::endian::little) ^
        load<uint64_t>(next_bytes<from>(right, done, word), std::endian::little);
    if (differences != 0) return done + (equal_bits<from>(differences) / 8);
  }
  while (done < most && *next_bytes<from>(left, done, 1) == *next_bytes<from>(right, done, 1))
    ++done;
  return done;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): compare_words() is the portable way.
template <From from>
[[gnu::target("avx2")]] size_t compare_vectors(const char* left, const char* right, size_t most) {
  constexpr size_t vector = sizeof(__m256i);
  // The last vector overlaps the one before.
  for (size_t done = 0;; done = std::min(done + vector, most - vector)) {
    const __m256i equal = _mm256_cmpeq_epi8(
        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(next_bytes<from>(left, done, vector))),
        _mm256_loadu_si256(
            reinterpret_cast<const __m256i*>(next_bytes<from>(right, done, vector))));
    const auto differences = ~static_cast<uint32_t>(_mm256_movemask_epi8(equal));
    if (differences != 0 || done + vector == most) return done + equal_bits<from>(differences);
  }
}
// NOLINTEND(portability-simd-intrinsics)
#endif

template <From from>
size_t common_size(const void* left, const void* right, size_t most) {
  const auto* one = static_cast<const char*>(left);
  const auto* other = static_cast<const char*>(right);
#ifdef __x86_64__
  if (most >= sizeof(__m256i) && __builtin_cpu_supports("avx2"))
    return compare_vectors<from>(one, other, most);
#endif
  return compare_words<from>(one, other, most);
}

}  // namespace

size_t common_prefix_size(const void* left, const void* right, size_t most) {
  return common_size<From::front>(left, right, most);
}

size_t common_suffix_size(const void* left_end, const void* right_end, size_t most) {
  return common_size<From::back>(left_end, right_end, most);
}

}  // namespace proflens
