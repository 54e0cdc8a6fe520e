#include "base/gunzip.h"

#include <libdeflate.h>

#include <memory>

#include "base/cursor.h"

namespace proflens {

std::optional<std::string> gunzip_at_once(std::string_view bytes, size_t most_bytes) {
  if (bytes.size() < sizeof(uint32_t) || !bytes.starts_with("\x1f\x8b")) return std::nullopt;
  const auto size = load<uint32_t>(bytes.end() - sizeof(uint32_t), std::endian::little);
  if (size > most_bytes) return std::nullopt;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::string content(size, '\0');
  size_t used = 0;
  const auto result = libdeflate_gzip_decompress_ex(inflater.get(), bytes.data(), bytes.size(),
                                                    content.data(), size, &used, nullptr);
  if (result != LIBDEFLATE_SUCCESS || used != bytes.size()) return std::nullopt;
  return content;
}

}  // namespace proflens
