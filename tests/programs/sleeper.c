// Sleeps 900 ms and computes 100 ms, in ten rounds. A busy machine makes both take longer, so it
// prints the nanoseconds that each took.
#include <stdio.h>
#include <time.h>

#define FRAME __attribute__((noinline))

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

FRAME void sleeps(void) {
  nanosleep(&(struct timespec){.tv_nsec = 90000000}, NULL);
  __asm__ volatile("");
}

FRAME void computes(void) {
  const long start = now(CLOCK_MONOTONIC);
  while (now(CLOCK_MONOTONIC) - start < 10000000) {
    for (volatile int turn = 0; turn < 10000; ++turn) continue;
  }
}

int main(void) {
  long computed = 0, slept = 0;
  for (int round = 0; round < 10; ++round) {
    const long start = now(CLOCK_MONOTONIC);
    computes();
    const long middle = now(CLOCK_MONOTONIC);
    sleeps();
    computed += middle - start;
    slept += now(CLOCK_MONOTONIC) - middle;
  }
  printf("%ld %ld\n", computed, slept);
  return 0;
}
