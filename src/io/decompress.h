#pragma once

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
std::unique_ptr<Decompressor> gzip_decompressor(std::string file);
std::unique_ptr<Decompressor> zstd_decompressor(std::string file);
// The decompressor for data that starts with `head`, or null if it is not compressed.
std::unique_ptr<Decompressor> decompressor_for(std::string_view head, std::string file);

// The content of one whole gzip member, in a third of the time that streaming takes. Nothing for
// any other bytes, or for more than `max_bytes` of content.
std::optional<std::string> gunzip_at_once(std::string_view bytes, size_t max_bytes);

}  // namespace proflens
