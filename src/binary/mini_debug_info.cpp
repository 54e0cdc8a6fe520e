#include "binary/mini_debug_info.h"

#include <lzma.h>

#include "base/text.h"

namespace proflens {

std::unique_ptr<ElfFile> mini_debug_info(const ElfFile& program, Diagnostics& diagnostics) {
  constexpr size_t most_bytes = size_t{1} << 30;
  const ElfSection* section = program.section(".gnu_debugdata");
  if (section == nullptr || section->bytes.empty()) return nullptr;

  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder(&stream, most_bytes, 0);
  stream.next_in = reinterpret_cast<const uint8_t*>(section->bytes.data());
  stream.avail_in = section->bytes.size();
  std::string bytes;
  while (status == LZMA_OK && stream.total_out < most_bytes) {
    bytes.resize(std::min(most_bytes, (2 * stream.total_out) + (4 * section->bytes.size())));
    stream.next_out = reinterpret_cast<uint8_t*>(bytes.data()) + stream.total_out;
    stream.avail_out = bytes.size() - stream.total_out;
    status = lzma_code(&stream, LZMA_FINISH);
  }
  bytes.resize(stream.total_out);
  lzma_end(&stream);

  auto file =
      status == LZMA_STREAM_END ? ElfFile::from_bytes(std::move(bytes), program.path()) : nullptr;
  if (!file) {
    diagnostics.warn(printable(program.path()) +
                     ": .gnu_debugdata is damaged, so the symbols in it are left out");
  }
  return file;
}

}  // namespace proflens
