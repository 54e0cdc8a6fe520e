// Workers that queue for one lock and sometimes sleep, while the main thread waits for them.
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

using namespace std::chrono;

std::mutex totals;

[[gnu::noipa]] void compute(long count) {
  for (volatile long step = 0; step < count;) step = step + 1;
}

[[gnu::noipa]] void update_totals() {
  const std::lock_guard<std::mutex> lock(totals);
  compute(400000);
}

[[gnu::noipa]] void back_off() {
  std::this_thread::sleep_for(milliseconds(5));
  compute(1);
}

[[gnu::noipa]] void serve() {
  const auto end = steady_clock::now() + seconds(1);
  for (int request = 0; steady_clock::now() < end; ++request) {
    compute(50000);
    update_totals();
    if (request % 20 == 0) back_off();
  }
}

int main() {
  std::vector<std::thread> workers;
  for (int count = 0; count < 4; ++count) workers.emplace_back(serve);
  for (std::thread& worker : workers) worker.join();
}
