// Preloaded, it reports each thread that a program starts.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) {
  fputs("thread started\n", stderr);
  __typeof__(&pthread_create) create = dlsym(RTLD_NEXT, "pthread_create");
  return create(thread, attributes, start, argument);
}
