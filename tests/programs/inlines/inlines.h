// Inlined calls several levels deep, in code that needs no library and compiles at once.
#pragma once

extern volatile long sink;
long other_unit(long rounds);

namespace shapes {

template <class T>
struct Mixer {
  T state;

  [[gnu::always_inline]] T twist(T value) {
    state = (state * 31) ^ value;
    if (__builtin_expect(state == 12345, 0)) sink = other_unit(state);
    return state >> 3;
  }

  template <class Step>
  [[gnu::always_inline]] void repeat(long rounds, Step step) {
    for (long round = 0; round < rounds; ++round) {
      const T next = twist(static_cast<T>(round));
      step(next);
    }
  }
};

[[gnu::always_inline]] inline long churn(long rounds) {
  Mixer<long> wide{sink};
  Mixer<short> narrow{3};
  wide.repeat(rounds, [&](long value) { sink = narrow.twist(static_cast<short>(value)); });
  return wide.state + narrow.state;
}

// Every unit has a copy, and the linker keeps one.
[[gnu::noinline]] inline long shared_copy(long rounds) { return churn(rounds / 4) + 1; }

}  // namespace shapes
