// For much memory that is filled once: faulting in small pages costs more than filling them.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace proflens {

inline constexpr size_t huge_page_bytes = size_t{2} << 20;

// For those that lie whole in the range. Most systems give them only on request.
inline void ask_for_huge_pages(void* start, size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - (bytes % huge_page_bytes), MADV_HUGEPAGE);
  }
}

template <class T>
void reserve_in_huge_pages(std::vector<T>& items, size_t count) {
  items.reserve(count);
  ask_for_huge_pages(items.data(), count * sizeof(T));
}

// Memory that never moves and is freed all at once. Large chunks ask for huge pages, since
// faulting in small ones costs more than filling them.
class Arena {
 public:
  template <class T>
  std::span<T> copy(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    T* target = static_cast<T*>(allocate(items.size_bytes(), alignof(T)));
    if (!items.empty()) std::memcpy(target, items.data(), items.size_bytes());
    return {target, items.size()};
  }
  void* allocate(size_t size, size_t alignment) {
    size_t start = (used_ + alignment - 1) & ~(alignment - 1);
    if (chunks_.empty() || start + size > capacity_) {
      grow(size);
      start = 0;
    }
    used_ = start + size;
    return static_cast<char*>(chunks_.back().get()) + start;
  }
  // Takes over the other's memory, which stays where it is.
  void absorb(Arena other);

 private:
  struct Free {
    void operator()(void* chunk) const;
  };

  void grow(size_t at_least);

  std::vector<std::unique_ptr<void, Free>> chunks_;
  size_t capacity_ = 0;  // of the last chunk
  size_t used_ = 0;
};

}  // namespace proflens
