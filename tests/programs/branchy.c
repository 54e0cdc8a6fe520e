// Loops, an indirect call, a jump table and nested inlined calls, with no calls to any library.
#include <stdint.h>

struct counters {
  long produced;
  long consumed;
} shared_counters __attribute__((aligned(64))) = {1, 2};
long zeroed[4096];

static inline __attribute__((always_inline)) uint32_t rotate(uint32_t x) {
  return x % 5 == 0 ? x * 7 + 1 : x << 3 | x >> 29;
}

static inline __attribute__((always_inline)) uint32_t mix(uint32_t x) {
  for (uint32_t round = 0; round < (x & 3); ++round) x = rotate(x) ^ 0x9e3779b9;
  return rotate(x) + rotate(x >> 1);
}

__attribute__((noinline)) uint32_t often(uint32_t x) { return mix(x) + 1; }

__attribute__((noinline)) static uint32_t seldom(uint32_t x) {
  for (uint32_t at = 0; at < 40 + x % 3; ++at) zeroed[at] += x;
  return x + 3;
}

__attribute__((noinline)) uint32_t never(uint32_t x) { return x / 11; }

uint32_t (*volatile steps[])(uint32_t) = {often, often, often, seldom, never};

__attribute__((noinline)) uint32_t choose(uint32_t x) {
  switch (x % 7) {
    case 0: return often(x) * 3;
    case 1: zeroed[1] ^= x; break;
    case 2: zeroed[9] += 2; return x - 9;
    case 3: x = often(x + 1); break;
    case 4: shared_counters.produced++; break;
    case 5: shared_counters.consumed--; return x ^ 77;
  }
  return x + 5;
}

int main(int count, char** words) {
  uint32_t x = (uint32_t)count + (words == 0);
  for (uint32_t turn = 0; turn < 3000000; ++turn) {
    x = steps[turn % 4](x);
    if (x & 16) x = choose(x);
  }
  return x == 1;
}
