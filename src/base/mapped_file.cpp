#include "base/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/abrupt_end.h"
#include "base/error.h"

namespace proflens {

MappedFile::MappedFile(const File& file, uint64_t offset, uint64_t size) {
  if (size == 0) return;
  const uint64_t lead = offset % getpagesize();
  void* memory = mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                      file.descriptor(), static_cast<off_t>(offset - lead));
  if (memory == MAP_FAILED) throw Error::from_errno(file.name(), "map it into memory");
  bytes_ = {static_cast<const char*>(memory) + lead, size};
  watch_for_shrinking(bytes_, file.name());
}

MappedFile::~MappedFile() {
  if (bytes_.empty()) return;
  stop_watching(bytes_);
  const size_t lead = reinterpret_cast<uintptr_t>(bytes_.data()) % getpagesize();
  munmap(const_cast<char*>(bytes_.data() - lead), lead + bytes_.size());
}

}  // namespace proflens
