// Spends unequal times in a few functions, which call each other a known number of times.
static volatile unsigned long sink;

static void inner(void) {
  for (int i = 0; i < 20000; ++i) sink += i;
}

void tiny(void) { ++sink; }

void outer(void) {
  for (int i = 0; i < 8000; ++i) sink ^= i;
  for (int i = 0; i < 500; ++i) tiny();
  inner();
}

int main(void) {
  for (int i = 0; i < 3000; ++i) outer();
  for (int i = 0; i < 1000; ++i) inner();
  return 0;
}
