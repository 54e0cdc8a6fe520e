#pragma once

#include <string>
#include <string_view>

#include "base/cursor.h"

namespace proflens::jfr {

// A chunk's bytes, and where they are from.
struct ChunkBytes {
  std::string_view bytes;
  std::string_view file;
  uint64_t file_offset = 0;
};

// Reads JFR's encodings. Positions count from the start of the chunk, as the file's own do.
class ChunkCursor {
 public:
  ChunkCursor(const ChunkBytes& chunk, uint64_t position)
      : chunk_(&chunk), next_(chunk.bytes.data()), end_(next_ + chunk.bytes.size()) {
    take(position);
  }

  uint8_t byte() {
    if (next_ == end_) [[unlikely]]
      fail_short();
    return static_cast<uint8_t>(*next_++);
  }
  // Seven bits a byte, low ones first; a ninth byte gives all its eight.
  [[gnu::always_inline]] uint64_t integer() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const uint8_t part = byte();
      value |= uint64_t{part & 0x7fU} << shift;
      if (part < 0x80) return value;
    }
    return value | (uint64_t{byte()} << 56);
  }
  // Most of a file is the frames of stacks. This has no branch that depends on their lengths.
  void skip_integers(uint64_t left) {
    const char* next = next_;
    for (unsigned length = 0; left > 0; ++next) {
      if (next == end_) fail_short();
      const unsigned goes_on = (static_cast<uint8_t>(*next) >> 7U) & ~(length >> 3U);
      length = (length + 1) * goes_on;
      left -= 1 - goes_on;
    }
    next_ = next;
  }
  // Of things that take at least a byte each.
  uint64_t count() {
    const uint64_t value = integer();
    if (value > remaining()) fail_short();
    return value;
  }
  std::string_view take(uint64_t size) {
    if (size > remaining()) fail_short();
    next_ += size;
    return {next_ - size, size};
  }
  // Passes over an event, and returns a cursor that ends with it and stands at its type.
  ChunkCursor take_event() {
    ChunkCursor event = *this;
    const uint64_t size = event.integer();
    if (size <= event.position() - position()) throw error("an event has no content");
    take(size);
    event.end_ = next_;
    return event;
  }

  enum class StringTag : uint8_t { null, empty, key, utf8, utf16, latin1 };
  StringTag string_tag();
  // What follows the tag, as UTF-8. A key is passed over.
  std::string string(StringTag tag);
  void skip_string();

  size_t position() const { return next_ - chunk_->bytes.data(); }
  size_t remaining() const { return end_ - next_; }
  Error error(std::string_view cause) const {
    return Error::at_offset(chunk_->file, chunk_->file_offset + position(), cause);
  }

 private:
  [[noreturn]] void fail_short() const;

  const ChunkBytes* chunk_;
  const char* next_;
  const char* end_;
};

}  // namespace proflens::jfr
