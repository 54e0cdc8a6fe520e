// Spends three quarters of its time on one line, and the rest on another.
static volatile unsigned long sink;

void heavy_loop(unsigned long rounds) {
  for (unsigned long i = 0; i < rounds; ++i) sink += i * i;  // the heavy line
}

void light_loop(unsigned long rounds) {
  for (unsigned long i = 0; i < rounds; ++i) sink += i * i;
}

int main(void) {
  for (int turn = 0; turn < 4; ++turn) {
    heavy_loop(9000000);
    light_loop(3000000);
  }
  return 0;
}
