// Built twice with different names for WORK, so that two libraries take one address in turn.
static volatile unsigned long sink;

void WORK(long rounds) {
  for (long i = 0; i < rounds; ++i) sink += i;
}

void plugin_main(long rounds) { WORK(rounds); }
