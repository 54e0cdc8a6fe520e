// Four times, at intervals of 750 ms, one thread holds the log's lock for 150 ms. Two workers stall
// then, and a pool of threads has nothing to do.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::mutex log_mutex;
std::mutex task_mutex;
std::condition_variable has_task;
std::atomic<bool> is_done;
volatile long sink;

[[gnu::noinline]] void compute(long rounds) {
  while (rounds-- > 0) sink = sink + 1;
}

[[gnu::noinline]] void write_log() {
  const std::scoped_lock lock(log_mutex);
  compute(10);
}

[[gnu::noinline]] void back_off() {
  std::this_thread::sleep_for(2ms);
  compute(1);
  sink = 0;
}

[[gnu::noinline]] void rebuild_index() {
  for (const auto end = Clock::now() + 150ms; Clock::now() < end;) compute(100000);
}

[[gnu::noinline]] void take_task() {
  std::unique_lock lock(task_mutex);
  has_task.wait(lock, [] { return is_done.load(); });
}

void serve() {
  while (!is_done) {
    compute(1000000);
    write_log();
    back_off();
  }
}

int main() {
  std::vector<std::thread> threads;
  for (int number = 0; number < 10; ++number) threads.emplace_back(number < 2 ? serve : take_task);
  const auto start = Clock::now();
  for (int round = 0; round < 4; ++round) {
    std::this_thread::sleep_until(start + 400ms + (round * 750ms));
    const std::scoped_lock lock(log_mutex);
    rebuild_index();
  }
  {
    const std::scoped_lock lock(task_mutex);
    is_done = true;
  }
  has_task.notify_all();
  for (std::thread& thread : threads) thread.join();
}
