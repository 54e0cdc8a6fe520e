// Spends the given milliseconds of CPU time in hot() and in warm(), whatever the machine's load.
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static double cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

__attribute__((noinline)) static void hot(double milliseconds) {
  const double end = cpu_milliseconds() + milliseconds;
  while (cpu_milliseconds() < end) {
    for (unsigned long i = 0; i < 300000; i++) sink += i;
  }
}

__attribute__((noinline)) static void warm(double milliseconds) {
  const double end = cpu_milliseconds() + milliseconds;
  while (cpu_milliseconds() < end) {
    for (unsigned long i = 0; i < 300000; i++) sink ^= i;
  }
}

int main(int count, char** words) {
  if (count != 3) return 2;
  hot(atof(words[1]));
  warm(atof(words[2]));
  return 0;
}
