// Runs code that is not where a file was mapped. x86-64; the argument says how.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { page = 4096, huge_page = 2 << 20 };

// Alone in a huge page, so that it can be moved while the rest runs.
__asm__(
    ".text\n.balign 0x200000\n.type in_huge_page, @function\n"
    "in_huge_page: dec %rdi\njnz in_huge_page\nret\n.size in_huge_page, . - in_huge_page\n"
    ".balign 0x200000\n.skip 4096\n");
void in_huge_page(long count);

static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};  // the same code

static void* move_text(void) {
  static char copy[huge_page];
  void* text = (void*)in_huge_page;
  memcpy(copy, text, huge_page);
  if (mmap(text, huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
           0) != text)
    return NULL;
  memcpy(text, copy, huge_page);
  return mprotect(text, huge_page, PROT_READ | PROT_EXEC) == 0 ? text : NULL;
}

// As .NET does, it writes through one mapping and runs through another.
static void* compile(void) {
  int memory = memfd_create("code", 0);
  if (ftruncate(memory, page) != 0) return NULL;
  memcpy(mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0), loop, sizeof loop);
  void* code = mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_SHARED, memory, 0);
  char name[64];
  snprintf(name, sizeof name, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(name, "w");
  if (map == NULL) return NULL;
  fprintf(map, "%lx %zx Calc::Sum\n", (unsigned long)(uintptr_t)code, sizeof loop);
  return fclose(map) == 0 ? code : NULL;
}

// Prints its pid, runs for a while once a line arrives, says so, and ends with its input.
int main(int count, char** words) {
  void* code = (void*)in_huge_page;
  if (count > 1) code = strcmp(words[1], "huge") == 0 ? move_text() : compile();
  if (code == NULL) return 1;
  printf("%d\n", getpid());
  fflush(stdout);
  getchar();
  while (clock() < CLOCKS_PER_SEC / 3) ((void (*)(long))code)(1000000);
  puts("done");
  fflush(stdout);
  while (getchar() != EOF) continue;
}
