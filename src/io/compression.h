// The only door to zlib, libdeflate, zstd and xz. Streams go through zlib, and bytes that are all
// in memory through libdeflate, which cannot stream but is three times as fast.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace proflens {

// A streaming decompressor. Concatenated members or frames read as one stream.
class Decompressor {
 public:
  virtual ~Decompressor() = default;
  // Consumes a prefix of `input` and returns how much of `output` it filled.
  virtual size_t run(std::string_view& input, std::span<char> output) = 0;
  // False when the bytes so far stop inside a member or frame.
  virtual bool complete() const = 0;
};

// `file` names the input in errors.
std::unique_ptr<Decompressor> zstd_decompressor(std::string file);
// The decompressor for data that starts with `head`, or null if it is not compressed.
std::unique_ptr<Decompressor> decompressor_for(std::string_view head, std::string file);

// The content of one whole gzip member. Nothing for any other bytes, or for more than `max_bytes`
// of content.
std::optional<std::string> gunzip_at_once(std::string_view bytes, size_t max_bytes);

// The content of xz, gzip or zstd data. Nothing for other or damaged bytes, or for more than
// `max_bytes` of content.
std::optional<std::string> decompress_whole(std::string_view bytes, size_t max_bytes);

// For content whose size is known. False if the bytes are damaged, or do not fill it exactly.
bool zlib_decompress(std::string_view bytes, std::span<char> content);
bool zstd_decompress(std::string_view bytes, std::span<char> content);
bool xz_decompress(std::string_view bytes, std::span<char> content);
// What the index at the end of an xz stream says, so that too much can be refused unread.
std::optional<uint64_t> xz_content_size(std::string_view bytes);

// `level` is from 1, the fastest, to 12.
std::string gzip_compress(std::string_view content, int level);
std::string zlib_compress(std::string_view content, int level);
uint32_t crc32_of(std::string_view bytes);

}  // namespace proflens
