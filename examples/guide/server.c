// Two workers handle requests and log each one. Once a second a janitor compacts the log, and
// holds its lock all the while.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_done;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

__attribute__((noinline)) void handle_request(void) {
  for (volatile long i = 0; i < 1000000; ++i) continue;
}

__attribute__((noinline)) void write_log(void) {
  pthread_mutex_lock(&log_lock);
  pthread_mutex_unlock(&log_lock);
}

__attribute__((noinline)) void compact_log(void) {
  pthread_mutex_lock(&log_lock);
  for (const double end = seconds() + 0.2; seconds() < end;) {
    for (volatile long i = 0; i < 100000; ++i) continue;
  }
  pthread_mutex_unlock(&log_lock);
}

void* worker(void* name) {
  pthread_setname_np(pthread_self(), name);
  while (!is_done) {
    handle_request();
    write_log();
    usleep(2000);
  }
  return 0;
}

int main(void) {
  pthread_t workers[2];
  pthread_create(&workers[0], 0, worker, "worker-0");
  pthread_create(&workers[1], 0, worker, "worker-1");
  pthread_setname_np(pthread_self(), "janitor");
  for (int round = 0; round < 3; ++round) {
    usleep(800000);
    compact_log();
  }
  usleep(400000);
  is_done = 1;
  for (int i = 0; i < 2; ++i) pthread_join(workers[i], 0);
}
