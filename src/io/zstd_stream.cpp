#include "io/zstd_stream.h"

#include <zstd.h>

#include <new>

namespace proflens {

ZstdStream::ZstdStream(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
}

std::string ZstdStream::compress(std::string_view content) {
  std::string bytes(ZSTD_compressBound(content.size()), '\0');
  ZSTD_inBuffer input{content.data(), content.size(), 0};
  ZSTD_outBuffer output{bytes.data(), bytes.size(), 0};
  // With that much room, only a lack of memory can keep it from finishing.
  if (ZSTD_compressStream2(context_.get(), &output, &input, ZSTD_e_flush) != 0)
    throw std::bad_alloc();
  bytes.resize(output.pos);
  return bytes;
}

}  // namespace proflens
