#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ZSTD_CCtx_s;

namespace proflens {

// Makes one zstd frame, in pieces, and never closes it.
class ZstdStream {
 public:
  explicit ZstdStream(int level);

  // With the pieces before it, the result decompresses to all the content so far.
  std::string compress(std::string_view content);

 private:
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
};

}  // namespace proflens
