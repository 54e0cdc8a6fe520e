// DWARF's number encodings.
#pragma once

#include <type_traits>

#include "base/cursor.h"

namespace proflens {

template <std::integral T>
T read_leb128(Cursor& cursor) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = cursor.u8();
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte >= 0x80) continue;
    const bool negative = std::is_signed_v<T> && byte >= 0x40 && shift + 7 < 64;
    return static_cast<T>(negative ? value | ~uint64_t{0} << (shift + 7) : value);
  }
  throw cursor.error("a number has more than 64 bits");
}

inline uint64_t read_uleb(Cursor& cursor) { return read_leb128<uint64_t>(cursor); }
// In two's complement, since addresses wrap around and signed arithmetic must not.
inline uint64_t read_sleb(Cursor& cursor) { return read_leb128<int64_t>(cursor); }

// A table or record that begins with its length, which also tells the size of its offsets.
struct DwarfUnit {
  Cursor body;
  bool is_dwarf64;
};

inline DwarfUnit take_dwarf_unit(Cursor& cursor) {
  const uint32_t short_length = cursor.u32();
  const bool is_dwarf64 = short_length == UINT32_MAX;
  return {cursor.part(is_dwarf64 ? cursor.u64() : short_length), is_dwarf64};
}

template <std::unsigned_integral T>
uint64_t sign_extended(T value) {
  return static_cast<uint64_t>(int64_t{static_cast<std::make_signed_t<T>>(value)});
}

}  // namespace proflens
