#include "base/arena.h"

#include <cstdlib>
#include <iterator>

namespace proflens {

void Arena::Free::operator()(void* chunk) const { std::free(chunk); }

void Arena::absorb(Arena other) {
  if (chunks_.empty()) {
    *this = std::move(other);
    return;
  }
  chunks_.insert(chunks_.begin(), std::make_move_iterator(other.chunks_.begin()),
                 std::make_move_iterator(other.chunks_.end()));
}

void Arena::grow(size_t at_least) {
  constexpr size_t smallest = size_t{4} << 10;
  size_t size = std::max(at_least, std::clamp(4 * capacity_, smallest, 4 * huge_page_bytes));
  const size_t alignment = size >= huge_page_bytes ? huge_page_bytes : alignof(std::max_align_t);
  size = (size + alignment - 1) & ~(alignment - 1);
  std::unique_ptr<void, Free> chunk(std::aligned_alloc(alignment, size));
  if (!chunk) throw std::bad_alloc();
  ask_for_huge_pages(chunk.get(), size);
  chunks_.push_back(std::move(chunk));
  capacity_ = size;
}

}  // namespace proflens
