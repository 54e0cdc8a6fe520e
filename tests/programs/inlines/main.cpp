#include "inlines.h"

volatile long sink;

[[gnu::noinline]] long hot_loop(long rounds) {
  long total = 0;
  for (int part = 0; part < 4; ++part) {
    total += shapes::churn(rounds + part);  // the inlined call
  }
  return total + other_unit(rounds / 8);  // the real call
}

int main(int count, char** /*words*/) {
  const long rounds = 20'000'000L * count;
  const auto local = [](long some) __attribute__((noinline)) { return shapes::churn(some) * 3; };
  sink = hot_loop(rounds) + local(rounds / 8) + shapes::shared_copy(rounds);
  return 0;
}
