#include "fleet/parquet/content_id.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <set>
#include <span>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "load/bundle_archive.h"
#include "load/bundle_layout.h"

namespace proflens {
namespace {

class ContentHash {
 public:
  ContentHash() { XXH3_128bits_reset(&state_); }

  void add(Input& input) {
    if (input.is_directory()) {
      std::set<std::string> files;
      for (const auto& entry : std::filesystem::directory_iterator(input.name())) {
        if (entry.is_regular_file()) files.insert(entry.path());
      }
      for (const std::string& file : files) {
        Input part = Input::open(file);
        add(part);
      }
      return;
    }
    Block block;  // NOLINT(*-member-init): only what is read is used
    while (const size_t size = input.read(block)) XXH3_128bits_update(&state_, block.data(), size);
  }

  void add(const File& file, uint64_t offset, uint64_t size) {
    Block block;  // NOLINT(*-member-init): as above
    for (uint64_t at = 0; at < size; at += block.size()) {
      const std::span part = std::span(block).first(std::min<uint64_t>(block.size(), size - at));
      XXH3_128bits_update(&state_, part.data(), file.read_at(offset + at, part));
    }
  }

  std::string text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(&state_);
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  using Block = std::array<char, size_t{64} << 10>;
  XXH3_state_t state_{};
};

}  // namespace

ContentIds content_ids(Input input) {
  ContentHash whole;
  if (input.is_directory() || !is_bundle(input)) {
    whole.add(input);
    return {.profile = whole.text(), .file = whole.text()};
  }
  ContentHash recording;
  const BundleArchive bundle = read_bundle_archive(input);
  for (const auto& [key, member] : bundle.unmapped) {
    if (key == bundle_layout::recording || key.starts_with(bundle_layout::recording_part)) {
      recording.add(input.seekable(), member.offset, member.size);
    }
  }
  whole.add(input.seekable(), 0, input.seekable().size());
  return {.profile = recording.text(), .file = whole.text()};
}

int64_t function_hash(std::string_view name, std::string_view file, std::string_view module) {
  const std::string key = fmt::format("{1}{0}{2}{0}{3}", '\0', name, file, module);
  return static_cast<int64_t>(XXH3_64bits(key.data(), key.size()));
}

}  // namespace proflens
