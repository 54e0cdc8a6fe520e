// Samples itself from a timer signal, for an emulator in which perf cannot. Needs no C library.
// Each sample on standard output is x0 to x30, sp, pc and STACK_BYTES of the stack.
#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

enum { STACK_BYTES = 8192, SAMPLES_PER_CHAIN = 40 };
enum { WRITE = 64, EXIT = 93, SETITIMER = 103, KILL = 129, SIGALTSTACK = 132, SIGACTION = 134 };
enum { GETPID = 172, SIGUSR1 = 10, SIGALRM = 14 };
enum { SA_SIGINFO = 4, SA_RESTORER = 0x04000000, SA_ONSTACK = 0x08000000 };

// Like the kernel's, this trampoline has no CFI.
void restorer(void);
__asm__(
    ".text; nop; .type restorer, %function; restorer: mov x8, #139; svc #0; nop\n"
    ".globl _start; .type _start, %function; _start: .cfi_startproc; .cfi_undefined x30\n"
    "sub sp, sp, #8192; bl main; .cfi_endproc; .size _start, . - _start");

static inline __attribute__((always_inline)) long call(long number, long a, long b, long c) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = 8;
  __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
}

static volatile int wanted;

static void take_sample(int number, void* information, void* context) {
  (void)number, (void)information;
  if (wanted == 0) return;
  const long* registers = (const long*)context + 23;
  call(WRITE, 1, (long)registers, 33 * 8);
  call(WRITE, 1, registers[31], STACK_BYTES);
  --wanted;
}

FRAME void leaf(void) {
  for (volatile int turn = 0; turn < 200; ++turn) KEEP(turn);
}

FRAME void spin(void) {
  for (wanted = SAMPLES_PER_CHAIN; wanted > 0;) leaf();
}

FRAME void with_alloca(long size) {
  char* bytes = __builtin_alloca(size);
  KEEP(bytes);
  spin();
  KEEP(bytes);
}

FRAME void recurse(int depth) {
  depth == 0 ? spin() : recurse(depth - 1);
  KEEP(depth);
}

FRAME void handler(void) {
  spin();
  KEEP(0);
}

// A leaf, so its return address is only in the link register that the signal frame saved.
FRAME void signals_itself(void) { call(KILL, call(GETPID, 0, 0, 0), SIGUSR1, 0); }

int main(void) {
  static char other_stack[1 << 16];
  static const long stack[] = {(long)other_stack, 0, sizeof other_stack};
  static const long on_timer[] = {(long)take_sample, SA_SIGINFO | SA_RESTORER | SA_ONSTACK,
                                  (long)restorer, 0};
  static const long on_signal[] = {(long)handler, SA_RESTORER, (long)restorer, 0};
  static const long every_millisecond[] = {0, 1000, 0, 1000};
  static volatile int two = 2;
  call(SIGALTSTACK, (long)stack, 0, 0);
  call(SIGACTION, SIGALRM, (long)on_timer, 0);
  call(SIGACTION, SIGUSR1, (long)on_signal, 0);
  call(SETITIMER, 0, (long)every_millisecond, 0);
  with_alloca(50 * two);
  recurse(two);
  signals_itself();
  return (int)call(EXIT, 0, 0, 0);
}
