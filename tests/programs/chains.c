// Spends its time at the ends of known call chains, which test_unwinding.py lists.
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

// The empty statement after a call keeps it from becoming a jump.
#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

void library_call(void (*callback)(void));
void library_nothing(void);

FRAME void spin(void) {
  for (long turn = 0; turn < 12000000; ++turn) KEEP(turn);
}

FRAME void with_alloca(size_t size) {
  char* bytes = alloca(size);
  KEEP(bytes);
  spin();
  KEEP(bytes);
}

// gcc describes this frame with DWARF expressions.
FRAME void realigned(size_t size) {
  _Alignas(128) char aligned[128];
  char* bytes = alloca(size);
  KEEP(aligned);
  KEEP(bytes);
  with_alloca(size);
  KEEP(aligned);
}

FRAME void recurse(int depth) {
  depth == 0 ? spin() : recurse(depth - 1);
  KEEP(depth);
}

FRAME void through_plt(long calls) {
  for (long turn = 0; turn < calls; ++turn) library_nothing();
  KEEP(0);
}

FRAME void in_vdso(long calls) {
  struct timespec now;
  for (long turn = 0; turn < calls; ++turn) clock_gettime(CLOCK_MONOTONIC, &now);
  KEEP(0);
}

FRAME __attribute__((noreturn)) void never_returns(void) {
  spin();
  _Exit(0);
}

FRAME void handler(int number) {
  KEEP(number);
  never_returns();
}

// Its first instruction faults, so the address before the one interrupted is another function's.
FRAME void faults(volatile int* pointer) { *pointer = 0; }

int main(int argc, char** argv) {
  signal(SIGSEGV, handler);
  realigned(100 * (size_t)argc);
  recurse(2 + argc);
  library_call(spin);
  const long calls = getenv("LD_BIND_NOT") ? 500000 : 4000000;
  through_plt(calls);
  in_vdso(calls / 20);
  faults((int*)argv[argc]);
  return 1;
}
