// Stacks that take more than CFI: generated code, and a frame larger than the default copy.
#include <string.h>
#include <sys/mman.h>

#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

FRAME void spin(void) {
  for (long turn = 0; turn < 60000000; ++turn) KEEP(turn);
}

FRAME void large_frame(void) {
  char bytes[20000];
  memset(bytes, 1, sizeof bytes);
  KEEP(bytes);
  spin();
  KEEP(bytes);
}

FRAME void calls_generated_code(void) {
  // push %rbp; mov %rsp,%rbp; sub $32,%rsp; call *%rdi; leave; ret
  const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83,
                                0xec, 0x20, 0xff, 0xd7, 0xc9, 0xc3};
  void* page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
  memcpy(page, code, sizeof code);
  ((void (*)(void (*)(void)))page)(spin);
  KEEP(page);
}

int main(void) {
  large_frame();
  calls_generated_code();
  return 0;
}
