// Spends its time in leaf(), which two functions call. The argument is the number of rounds.
#include <stdlib.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void step(void) { sink = (sink * 31) + 7; }

__attribute__((noinline)) void leaf(int rounds) {
  while (rounds-- > 0) step();
}

__attribute__((noinline)) void light(int rounds) { leaf(rounds); }

__attribute__((noinline)) void heavy(int rounds) { leaf(3 * rounds); }

int main(int count, char** arguments) {
  const int rounds = (int)strtol(arguments[count - 1], NULL, 10);
  light(rounds);
  heavy(rounds);
}
