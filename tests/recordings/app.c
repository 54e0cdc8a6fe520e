// The program of these recordings. It needs no library, so that it builds for any machine.
static volatile long sink;

void leaf(long count) {
  for (long i = 0; i < count; ++i) sink = sink + i;
}

void parse(void) { leaf(30000000); }

void render(void) { leaf(10000000); }

void start(void) {
  parse();
  render();
#if defined(__x86_64__)
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
#elif defined(__i386__)
  __asm__ volatile("int $0x80" : : "a"(1), "b"(0));
#endif
}
