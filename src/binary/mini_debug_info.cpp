#include "binary/mini_debug_info.h"

#include <lzma.h>

#include "base/text.h"

namespace proflens {
namespace {

constexpr uint64_t most_xz_memory = uint64_t{256} << 20;  // xz -9 needs a quarter of it

// What the index at the end of an xz stream says, so that too much is refused unread.
std::optional<uint64_t> xz_content_size(std::string_view stream) {
  if (stream.size() < LZMA_STREAM_HEADER_SIZE) return std::nullopt;
  const auto* bytes = reinterpret_cast<const uint8_t*>(stream.data());
  const size_t footer_at = stream.size() - LZMA_STREAM_HEADER_SIZE;
  lzma_stream_flags footer{};
  if (lzma_stream_footer_decode(&footer, bytes + footer_at) != LZMA_OK ||
      footer.backward_size > footer_at) {
    return std::nullopt;
  }
  lzma_index* index = nullptr;
  uint64_t memory = most_xz_memory;
  size_t position = footer_at - footer.backward_size;
  if (lzma_index_buffer_decode(&index, &memory, nullptr, bytes, &position, footer_at) != LZMA_OK) {
    return std::nullopt;
  }
  const uint64_t size = lzma_index_uncompressed_size(index);
  lzma_index_end(index, nullptr);
  return size;
}

// Empty if the stream is damaged.
std::string xz_content(std::string_view stream, uint64_t size) {
  std::string content(size, '\0');
  uint64_t memory = most_xz_memory;
  size_t consumed = 0;
  size_t produced = 0;
  const lzma_ret status = lzma_stream_buffer_decode(
      &memory, 0, nullptr, reinterpret_cast<const uint8_t*>(stream.data()), &consumed,
      stream.size(), reinterpret_cast<uint8_t*>(content.data()), &produced, content.size());
  if (status != LZMA_OK) return {};
  return content;
}

}  // namespace

std::unique_ptr<ElfFile> mini_debug_info(const ElfFile& program, Diagnostics& diagnostics) {
  constexpr uint64_t most_bytes = uint64_t{1} << 30;
  const ElfSection* section = program.section(".gnu_debugdata");
  if (section == nullptr || section->bytes.empty()) return nullptr;

  const std::string_view unpadded =
      section->bytes.substr(0, section->bytes.find_last_not_of('\0') + 1);
  const uint64_t size = xz_content_size(unpadded).value_or(0);
  auto file =
      size > most_bytes ? nullptr : ElfFile::from_bytes(xz_content(unpadded, size), program.path());
  if (!file) {
    diagnostics.warn(printable(program.path()) + ": .gnu_debugdata is " +
                     (size > most_bytes ? "larger than the limit of 1 GiB" : "damaged") +
                     ", so the symbols in it are left out");
  }
  return file;
}

}  // namespace proflens
