#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"
#include "io/output.h"

namespace proflens {

enum class BundleCompression : uint8_t { none, gzip, zstd };

// By the name's ending: .gz or .tgz, .zst or .tzst.
BundleCompression compression_for_name(std::string_view path);

// Collects a bundle's files. Of several that have one `path`, the content is stored once.
class BundleWriter {
 public:
  // `bytes` must stay valid until write().
  void add(const std::string& key, const std::string& path, std::string_view bytes);
  void add_copy(const std::string& key, const std::string& path, std::string bytes);
  void add_file(const std::string& key, const std::string& path, File file);
  void set(std::string_view key, const std::string& value);

  size_t file_count() const { return members_.size(); }
  uint64_t content_bytes() const;
  void write(Output& out, BundleCompression compression) const;

 private:
  struct Member {
    std::string name;
    std::string_view bytes;
    std::optional<File> file;
    uint64_t size = 0;
  };
  Member& member_for(const std::string& key, const std::string& path);

  std::map<std::string, std::string> index_;
  std::map<std::string, size_t> member_of_path_;
  std::deque<Member> members_;
  std::deque<std::string> copies_;
};

}  // namespace proflens
