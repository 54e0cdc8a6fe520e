// Preloaded, cuts the file $SHRINK to $SHRINK_TO bytes at a fixed point in its reader's work: once
// it is mapped, or with $SHRINK_WHEN_READ, once more than is to remain of it has been read.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void shrink(int descriptor, off_t reached) {
  const char* path = getenv("SHRINK");
  const off_t size = atoll(getenv("SHRINK_TO"));
  struct stat opened, named;
  if (fstat(descriptor, &opened) != 0 || stat(path, &named) != 0) return;
  if (opened.st_dev != named.st_dev || opened.st_ino != named.st_ino) return;
  if (reached > size && truncate(path, size) != 0) abort();
}

void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
  const __typeof__(&mmap) real = dlsym(RTLD_NEXT, "mmap");
  void* memory = real(address, size, protection, flags, descriptor, offset);
  if (descriptor >= 0 && !getenv("SHRINK_WHEN_READ")) shrink(descriptor, offset + size);
  return memory;
}

ssize_t pread(int descriptor, void* buffer, size_t size, off_t offset) {
  const __typeof__(&pread) real = dlsym(RTLD_NEXT, "pread");
  const ssize_t count = real(descriptor, buffer, size, offset);
  // Not near the end, where a recording's features are read first.
  if (getenv("SHRINK_WHEN_READ") && offset < 8 * atoll(getenv("SHRINK_TO"))) {
    shrink(descriptor, offset + count);
  }
  return count;
}
