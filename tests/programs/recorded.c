// Work of known shapes for the recorder. Usage: recorded SHAPE MILLISECONDS_OF_CPU
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
#define NO_TAIL_CALL __asm__ volatile("")

static long milliseconds;

static long cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void inlined_loop(long count) {
  for (volatile long step = 0; step < count; ++step) continue;
}

#define LEAF(name) \
  KEPT void name(long count) { inlined_loop(count); }
LEAF(heavy)
LEAF(light)
LEAF(first_leaf)
LEAF(second_leaf)

KEPT void repeat(void (*work)(void), long for_milliseconds) {
  for (long end = cpu_milliseconds() + for_milliseconds; cpu_milliseconds() < end;) work();
}

KEPT int compare(const void* one, const void* other) {
  heavy(20000);
  return *(const int*)one - *(const int*)other;
}

// Debian's C library has no frame pointers.
KEPT void sort_in_libc(void) {
  int numbers[] = {5, 3, 8, 1, 9, 2, 7};
  qsort(numbers, 7, sizeof(int), compare);
}

KEPT void three_to_one(void) {
  heavy(300000);
  light(100000);
  NO_TAIL_CALL;
}

// About 1 kB a level.
KEPT void recurse(int levels, void (*leaf)(long), long count) {
  volatile char local[1000];
  local[0] = local[999] = 1;
  levels > 0 ? recurse(levels - 1, leaf, count) : leaf(count);
  local[1] = local[0];
}

// Their frames are alike, so only what is beyond the copy tells them apart.
static long leaf_count = 1000000;
KEPT void first_caller(void) {
  recurse(100, first_leaf, leaf_count);
  NO_TAIL_CALL;
}
KEPT void second_caller(void) {
  recurse(100, second_leaf, leaf_count);
  NO_TAIL_CALL;
}
KEPT void either_caller(void) {
  rand() % 2 ? first_caller() : second_caller();
  NO_TAIL_CALL;
}

KEPT void lasting_leaf(long for_milliseconds) {
  repeat(three_to_one, for_milliseconds);
  NO_TAIL_CALL;
}

// Two tail calls hide that this caller leads to recurse().
KEPT void last_hop(void) { recurse(100, second_leaf, leaf_count); }
KEPT void first_hop(void) { last_hop(); }
KEPT void hopping_caller(void) {
  first_hop();
  NO_TAIL_CALL;
}
KEPT void detours(void) {
  for (int call = 0; call < 100; ++call) first_caller();
  for (int call = 0; call < 20; ++call) hopping_caller();
}

// Deep only for moments. In between, the same slots of the stack hold other return addresses.
KEPT void stay_shallow(void) {
  light(20000000);
  NO_TAIL_CALL;
}
KEPT void bursts(void) {
  first_caller();
  stay_shallow();
  NO_TAIL_CALL;
}

KEPT void untouched_frame(void) {
  volatile char local[40000];
  local[0] = 1;
  heavy(1000000);
  local[1] = local[0];
}

KEPT void* in_thread(void* name) {
  pthread_setname_np(pthread_self(), name);
  repeat(three_to_one, milliseconds);
  return NULL;
}

KEPT void family(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, "helper");
  if (fork() == 0) {
    repeat(sort_in_libc, milliseconds);
    _exit(0);
  }
  repeat(untouched_frame, milliseconds);
  pthread_join(thread, NULL);
  wait(NULL);
}

KEPT void nap(void) {
  volatile char local[100];
  local[0] = 1;
  usleep(milliseconds * 1000);
  local[1] = local[0];
}

// x86-64 or AArch64: counts the first argument down to 0.
KEPT void generate_code(void) {
#ifdef __x86_64__
  const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#else
  const unsigned code[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif
  char* page =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  __builtin___clear_cache(page, page + sizeof code);
  char path[64];
  sprintf(path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  fprintf(map, "%lx %zx generated_loop\n", (unsigned long)page, sizeof code);
  fclose(map);
  while (cpu_milliseconds() < milliseconds) ((void (*)(long))page)(1000000);
  unlink(path);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const char* shape = argv[1];
  milliseconds = atol(argv[2]);
  printf("%d\n", getpid());
  fflush(stdout);
  if (!strcmp(shape, "shares")) repeat(three_to_one, milliseconds);
  if (!strcmp(shape, "library")) repeat(sort_in_libc, milliseconds);
  if (!strcmp(shape, "deep") || !strcmp(shape, "phases")) repeat(first_caller, milliseconds);
  if (!strcmp(shape, "phases")) repeat(second_caller, milliseconds);
  if (!strcmp(shape, "restless")) {
    leaf_count = 50000;
    repeat(either_caller, milliseconds);
  }
  if (!strcmp(shape, "stays")) recurse(100, lasting_leaf, milliseconds);
  if (!strcmp(shape, "detours")) repeat(detours, milliseconds);
  if (!strcmp(shape, "bursts")) repeat(bursts, milliseconds);
  if (!strcmp(shape, "untouched")) repeat(untouched_frame, milliseconds);
  if (!strcmp(shape, "family")) family();
  if (!strcmp(shape, "nap")) nap();
  if (!strcmp(shape, "jit")) generate_code();
  return 0;
}
