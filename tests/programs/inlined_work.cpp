// Two threads that spend their time in inlined code: `burn`, and the standard library's.
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <vector>

static inline __attribute__((always_inline)) void burn(long rounds) {
  volatile double sum = 1;
  for (long round = 0; round < rounds; ++round) sum = sum * 1.0000001 + 1;  // the burning line
}

__attribute__((noinline)) void compact_cache() {
  burn(40'000'000);  // the janitor's call
}

__attribute__((noinline)) void serve() { burn(100'000'000); }

__attribute__((noinline)) long count_orders(const std::vector<int>& orders) {
  long found = 0;
  for (int round = 0; round < 3000; ++round) {
    found += std::count(orders.begin(), orders.end(), round);  // the library's call
  }
  return found;
}

int main(int count, char**) {
  std::thread janitor([] {
    pthread_setname_np(pthread_self(), "janitor");
    compact_cache();
  });
  janitor.join();
  serve();
  std::printf("%ld\n", count_orders(std::vector<int>(100'000 * count, count)));
}
