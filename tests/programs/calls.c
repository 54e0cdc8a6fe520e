// A small workload with recursion, two threads, a forked child that execs, and a loaded library.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;
static const long unit = 400000;

#define SPIN(units) \
  for (long i = 0; i < (units) * unit; ++i) sink += i

void leaf(int units) { SPIN(units); }

void odd(int depth);

void even(int depth) {
  SPIN(1);
  depth > 0 ? odd(depth - 1) : leaf(7);
}

void odd(int depth) {
  SPIN(2);
  even(depth - 1);
}

void parse(void) {
  SPIN(5);
  leaf(11);
  even(4);
}

void render(void) {
  leaf(23);
  even(2);
  for (int i = 0; i < 30000; ++i) getppid();
}

void* worker(void* unused) {
  pthread_setname_np(pthread_self(), "helper-thread");
  render();
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "child") == 0) {
    parse();
    return 0;
  }
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  parse();
  render();
  pthread_join(thread, NULL);
  if (fork() == 0) {
    leaf(13);
    execl(argv[0], argv[0], "child", NULL);
    _exit(1);
  }
  wait(NULL);
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW);
    ((void (*)(long))dlsym(library, "plugin_main"))(9 * unit * i);
    dlclose(library);
  }
  return 0;
}
