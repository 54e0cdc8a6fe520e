// The shared library that chains.c calls.

// On some processors no timer sample ever lands on a lone `ret`.
void library_nothing(void) {
  for (volatile int turn = 0; turn < 2; ++turn) continue;
}

void library_call(void (*callback)(void)) {
  callback();
  __asm__ volatile("");
}
