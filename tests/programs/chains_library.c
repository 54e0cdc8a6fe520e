// The shared library that chains.c calls.
void library_nothing(void) { __asm__ volatile(""); }

void library_call(void (*callback)(void)) {
  callback();
  __asm__ volatile("");
}
