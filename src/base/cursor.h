#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace proflens {

inline constexpr std::endian foreign_endian =
    std::endian::native == std::endian::little ? std::endian::big : std::endian::little;

template <std::unsigned_integral T>
constexpr T swap_bytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - (8 * sizeof(T))));
}

// An unaligned, unchecked load.
template <std::unsigned_integral T>
T load(const char* bytes, std::endian order = std::endian::native) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return order == std::endian::native ? value : swap_bytes(value);
}

template <std::unsigned_integral T>
void store(char* bytes, T value, std::endian order) {
  if (order != std::endian::native) value = swap_bytes(value);
  std::memcpy(bytes, &value, sizeof value);
}

// Reads binary fields in order. Running past the end is an Error that names file and offset.
class Cursor {
 public:
  // `file_offset` is where `bytes` begin in `file`.
  Cursor(std::string_view bytes, std::endian order, std::string_view file, uint64_t file_offset = 0)
      : bytes_(bytes), file_(file), file_offset_(file_offset), order_(order) {}

  uint8_t u8() { return number<uint8_t>(); }
  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }

  std::string_view take(uint64_t size) {
    if (size > remaining()) [[unlikely]]
      fail_short(size);
    const std::string_view taken(bytes_.data() + position_, size);
    position_ += size;
    return taken;
  }
  // Like take, for a count that comes from the file and so may overflow when multiplied.
  std::string_view take_array(uint64_t count, size_t element_size) {
    uint64_t size = 0;
    return take(__builtin_mul_overflow(count, element_size, &size) ? UINT64_MAX : size);
  }
  void skip(uint64_t size) { take(size); }
  void seek(uint64_t position) {
    position_ = 0;
    skip(position);
  }
  // A field of fixed size, cut at its first NUL.
  std::string_view padded_string(uint64_t size) {
    const std::string_view field = take(size);
    return field.substr(0, field.find('\0'));
  }
  // Text up to a NUL, which is consumed too.
  std::string_view c_string();
  // A cursor over the next `size` bytes.
  Cursor part(uint64_t size) {
    const uint64_t start = file_offset();
    return {take(size), order_, file_, start};
  }

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  bool at_end() const { return remaining() == 0; }
  uint64_t file_offset() const { return file_offset_ + position_; }
  std::endian order() const { return order_; }
  Error error(std::string_view cause) const;

 private:
  template <class T>
  [[gnu::always_inline]] T number() {
    return load<T>(take(sizeof(T)).data(), order_);
  }
  [[noreturn]] void fail_short(uint64_t wanted) const;

  std::string_view bytes_;
  std::string_view file_;
  uint64_t file_offset_;
  size_t position_ = 0;
  std::endian order_;
};

}  // namespace proflens
