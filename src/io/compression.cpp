#define ZLIB_CONST
#include "io/compression.h"

#include <fmt/core.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "base/cursor.h"
#include "base/error.h"

namespace proflens {
namespace {

constexpr uint64_t max_xz_memory = uint64_t{256} << 20;  // xz -9 needs a quarter of it

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* state, void (*release)(T*)) {
  if (state == nullptr) throw std::bad_alloc();
  return {state, release};
}

auto new_inflater() { return owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor); }

std::string deflated(std::string_view content, int level,
                     decltype(&libdeflate_gzip_compress) compress) {
  const auto deflater = owned(libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  // Of the two wrappers, gzip's is the longer.
  std::string bytes(libdeflate_gzip_compress_bound(deflater.get(), content.size()), '\0');
  bytes.resize(
      compress(deflater.get(), content.data(), content.size(), bytes.data(), bytes.size()));
  return bytes;
}

class GzipDecompressor final : public Decompressor {
 public:
  explicit GzipDecompressor(std::string file) : file_(std::move(file)) {
    constexpr int expect_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  GzipDecompressor(const GzipDecompressor&) = delete;
  GzipDecompressor& operator=(const GzipDecompressor&) = delete;
  ~GzipDecompressor() override { inflateEnd(&stream_); }

  size_t run(std::string_view& input, std::span<char> output) override {
    if (complete_ && input.empty()) return 0;
    const auto offered = static_cast<uInt>(std::min<size_t>(input.size(), UINT_MAX));
    const auto room = static_cast<uInt>(std::min<size_t>(output.size(), UINT_MAX));
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = offered;
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = room;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input.remove_prefix(offered - stream_.avail_in);
    consumed_ += offered - stream_.avail_in;
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      const char* cause = stream_.msg != nullptr ? stream_.msg : zError(status);
      throw Error::at_offset(file_, consumed_, fmt::format("damaged gzip data: {}", cause));
    }
    complete_ = status == Z_STREAM_END;
    if (complete_) inflateReset(&stream_);
    return room - stream_.avail_out;
  }
  bool complete() const override { return complete_; }

 private:
  std::string file_;
  z_stream stream_{};
  uint64_t consumed_ = 0;
  bool complete_ = false;
};

class ZstdDecompressor final : public Decompressor {
 public:
  explicit ZstdDecompressor(std::string file) : file_(std::move(file)) {
    if (!stream_) throw std::bad_alloc();
  }

  size_t run(std::string_view& input, std::span<char> output) override {
    if (complete_ && input.empty()) return 0;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw Error::in_file(file_,
                           "its zstd window is larger than the limit of 128 MiB; decompress it "
                           "with `zstd -d --long=31`");
    }
    if (ZSTD_isError(status) != 0) {
      throw Error::in_file(file_, fmt::format("damaged zstd data after {} compressed bytes: {}",
                                              consumed_, ZSTD_getErrorName(status)));
    }
    input.remove_prefix(from.pos);
    consumed_ += from.pos;
    complete_ = status == 0;
    return to.pos;
  }
  bool complete() const override { return complete_; }

 private:
  std::string file_;
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(),
                                                                     ZSTD_freeDStream};
  uint64_t consumed_ = 0;
  bool complete_ = true;
};

// Passes on the content of gzip or zstd data. False for other or damaged bytes, or for too much.
template <class Take>
bool decompress_in_pieces(std::string_view bytes, size_t max_bytes, const Take& take) {
  const std::unique_ptr<Decompressor> stream = decompressor_for(bytes, "");
  if (!stream) return false;
  std::string piece(size_t{128} << 10, '\0');
  try {
    for (size_t total = 0; !bytes.empty() || !stream->complete();) {
      const size_t size = stream->run(bytes, piece);
      total += size;
      const bool is_cut_short = size == 0 && bytes.empty() && !stream->complete();
      if (total > max_bytes || is_cut_short) return false;
      take(std::string_view(piece).substr(0, size));
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

}  // namespace

std::unique_ptr<Decompressor> zstd_decompressor(std::string file) {
  return std::make_unique<ZstdDecompressor>(std::move(file));
}

std::unique_ptr<Decompressor> decompressor_for(std::string_view head, std::string file) {
  if (head.starts_with("\x1f\x8b")) return std::make_unique<GzipDecompressor>(std::move(file));
  const bool is_skippable_frame = head.starts_with("\x50\x2a\x4d\x18");  // as pzstd begins
  if (head.starts_with("\x28\xb5\x2f\xfd") || is_skippable_frame)
    return zstd_decompressor(std::move(file));
  return nullptr;
}

std::optional<std::string> gunzip_at_once(std::string_view bytes, size_t max_bytes) {
  if (bytes.size() < sizeof(uint32_t) || !bytes.starts_with("\x1f\x8b")) return std::nullopt;
  const auto size = load<uint32_t>(bytes.end() - sizeof(uint32_t), std::endian::little);
  if (size > max_bytes) return std::nullopt;
  std::string content(size, '\0');
  size_t used = 0;
  const auto result = libdeflate_gzip_decompress_ex(
      new_inflater().get(), bytes.data(), bytes.size(), content.data(), size, &used, nullptr);
  if (result != LIBDEFLATE_SUCCESS || used != bytes.size()) return std::nullopt;
  return content;
}

std::optional<std::string> decompress_whole(std::string_view bytes, size_t max_bytes) {
  if (const auto size = xz_content_size(bytes)) {
    if (*size > max_bytes) return std::nullopt;
    std::string content(*size, '\0');
    return xz_decompress(bytes, content) ? std::optional(std::move(content)) : std::nullopt;
  }
  // Large content is only measured at first, so that too much is refused without taking its memory.
  constexpr size_t max_unmeasured = size_t{32} << 20;
  std::string content;
  size_t size = 0;
  const auto measure = [&](std::string_view piece) {
    size += piece.size();
    if (size <= max_unmeasured) content += piece;
  };
  if (!decompress_in_pieces(bytes, max_bytes, measure)) return std::nullopt;
  if (size <= max_unmeasured) return content;
  content.clear();
  content.reserve(size);
  decompress_in_pieces(bytes, max_bytes, [&](std::string_view piece) { content += piece; });
  return content;
}

bool zlib_decompress(std::string_view bytes, std::span<char> content) {
  return libdeflate_zlib_decompress(new_inflater().get(), bytes.data(), bytes.size(),
                                    content.data(), content.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

bool zstd_decompress(std::string_view bytes, std::span<char> content) {
  return ZSTD_decompress(content.data(), content.size(), bytes.data(), bytes.size()) ==
         content.size();
}

bool xz_decompress(std::string_view bytes, std::span<char> content) {
  uint64_t memory = max_xz_memory;
  size_t consumed = 0;
  size_t produced = 0;
  const lzma_ret status = lzma_stream_buffer_decode(
      &memory, 0, nullptr, reinterpret_cast<const uint8_t*>(bytes.data()), &consumed, bytes.size(),
      reinterpret_cast<uint8_t*>(content.data()), &produced, content.size());
  return status == LZMA_OK && produced == content.size();
}

std::optional<uint64_t> xz_content_size(std::string_view bytes) {
  if (bytes.size() < LZMA_STREAM_HEADER_SIZE) return std::nullopt;
  const auto* stream = reinterpret_cast<const uint8_t*>(bytes.data());
  const size_t footer_at = bytes.size() - LZMA_STREAM_HEADER_SIZE;
  lzma_stream_flags footer{};
  if (lzma_stream_footer_decode(&footer, stream + footer_at) != LZMA_OK ||
      footer.backward_size > footer_at) {
    return std::nullopt;
  }
  lzma_index* index = nullptr;
  uint64_t memory = max_xz_memory;
  size_t position = footer_at - footer.backward_size;
  if (lzma_index_buffer_decode(&index, &memory, nullptr, stream, &position, footer_at) != LZMA_OK) {
    return std::nullopt;
  }
  const uint64_t size = lzma_index_uncompressed_size(index);
  lzma_index_end(index, nullptr);
  return size;
}

std::string gzip_compress(std::string_view content, int level) {
  return deflated(content, level, libdeflate_gzip_compress);
}

std::string zlib_compress(std::string_view content, int level) {
  return deflated(content, level, libdeflate_zlib_compress);
}

uint32_t crc32_of(std::string_view bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size());
}

}  // namespace proflens
