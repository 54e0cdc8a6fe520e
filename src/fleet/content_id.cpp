#include "fleet/content_id.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <set>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/input.h"

namespace proflens {
namespace {

void hash_content(const std::string& path, XXH3_state_t& state) {
  Input input = Input::open(path);
  if (input.is_directory()) {
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      if (entry.is_regular_file()) files.insert(entry.path());
    }
    for (const std::string& file : files) hash_content(file, state);
    return;
  }
  std::array<char, size_t{64} << 10> block;  // NOLINT(*-member-init): only what is read is used
  while (const size_t size = input.read(block)) XXH3_128bits_update(&state, block.data(), size);
}

}  // namespace

std::string content_id(const std::string& path) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  hash_content(path, state);
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

int64_t function_hash(std::string_view name, std::string_view file, std::string_view module) {
  const std::string key = fmt::format("{1}{0}{2}{0}{3}", '\0', name, file, module);
  return static_cast<int64_t>(XXH3_64bits(key.data(), key.size()));
}

}  // namespace proflens
