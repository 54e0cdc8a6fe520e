#pragma once

#include <string>

namespace proflens {

// Integers and structs, one after another as they lie in memory.
template <class... Fields>
std::string bytes_of(const Fields&... fields) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return bytes;
}

}  // namespace proflens
