// The file has the machine's own byte order. A text or a scope is known by its number, from 1, and
// 0 is none. A scope comes after its caller.
//
//   signature, CRC-32 of the rest
//   count; texts:   size, bytes
//   count; scopes:  caller, name, call file, call line, first line, call discriminator
//   count; points:  address (64 bits), file, line, scope, discriminator
#include "dwarf/source_cache.h"

#include <fmt/core.h>

#include <ranges>

#include "base/cursor.h"
#include "debug_files/kept_files.h"
#include "io/compression.h"

namespace proflens {
namespace {

constexpr std::string_view source_cache_signature = "proflens sources 1\n";
constexpr size_t min_cached_debug_bytes = size_t{64} << 20;
constexpr uint64_t max_source_cache_bytes = uint64_t{512} << 20;

struct CacheSection {
  uint32_t count = 0;
  std::string bytes;

  template <class... Numbers>
  void put(Numbers... numbers) {
    (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  }
};

// Gives each scope of a chain a value, which `make` derives from that of its caller.
template <class Value, class Make>
Value map_scopes(const SourceScope* innermost, HashMap<const SourceScope*, Value>& known,
                 const Make& make) {
  std::vector<const SourceScope*> unknown;
  const SourceScope* scope = innermost;
  for (; scope != nullptr && !known.contains(scope); scope = scope->caller)
    unknown.push_back(scope);
  Value value = scope != nullptr ? known.at(scope) : Value{};
  for (const SourceScope* inner : unknown | std::views::reverse)
    known[inner] = value = make(*inner, value);
  return value;
}

const SourceScope* stored_scope(const SourceScope& scope, Arena& memory) {
  return memory.copy(std::span(&scope, 1)).data();
}

}  // namespace

bool SourceCache::is_worth_it(const ElfFile& debug_file) {
  return debug_file.bytes().size() >= min_cached_debug_bytes && !debug_file.build_id().empty() &&
         !cache_folder("sources").empty();
}

// One build may have several debug files, such as one that was stripped down to its lines.
SourceCache::SourceCache(const ElfFile& debug_file, Diagnostics& diagnostics)
    : folder_(cache_folder("sources"), max_source_cache_bytes,
              "each view will read the debug file again", diagnostics),
      path_(fmt::format("{}/{}-{}", folder_.folder(), debug_file.build_id(),
                        debug_file.bytes().size())) {
  try {
    const auto file = folder_.has(path_, 0) ? File::open_if_regular(path_) : std::nullopt;
    if (!file || file->size() > max_source_cache_bytes) return;
    bytes_ = file->read_all();
    parse();
  } catch (const Error&) {
    points_.clear();
  }
}

void SourceCache::parse() {
  Cursor in(bytes_, std::endian::native, path_);
  if (in.take(source_cache_signature.size()) != source_cache_signature) return;
  if (const uint32_t sum = in.u32();
      sum != crc32_of(std::string_view(bytes_).substr(in.position())))
    return;
  const auto one_of = [&](const auto& items) {
    const uint32_t number = in.u32();
    if (number >= items.size()) throw in.error("a number is out of range");
    return items[number];
  };
  std::vector<std::string_view> texts(1);
  for (uint32_t count = in.u32(); count > 0; --count) texts.push_back(in.take(in.u32()));
  std::vector<const SourceScope*> scopes(1);
  for (uint32_t count = in.u32(); count > 0; --count) {
    scopes.push_back(stored_scope({.caller = one_of(scopes),
                                   .name = one_of(texts),
                                   .call_file = one_of(texts),
                                   .call_line = in.u32(),
                                   .first_line = in.u32(),
                                   .call_discriminator = in.u32()},
                                  scopes_));
  }
  for (uint32_t count = in.u32(); count > 0; --count) {
    SourcePoint& point = points_[in.u64()];
    point = {.file = one_of(texts),
             .line = in.u32(),
             .scope = one_of(scopes),
             .discriminator = in.u32()};
  }
}

std::string SourceCache::serialize() const {
  CacheSection texts;
  CacheSection scopes;
  CacheSection points;
  HashMap<std::string_view, uint32_t> text_numbers{{"", 0}};
  const auto number_of = [&](std::string_view text) {
    const auto [known, is_new] = text_numbers.try_emplace(text, texts.count + 1);
    if (is_new) {
      ++texts.count;
      texts.put(static_cast<uint32_t>(text.size()));
      texts.bytes += text;
    }
    return known->second;
  };
  HashMap<const SourceScope*, uint32_t> scope_numbers;
  const auto put_scope = [&](const SourceScope& scope, uint32_t caller) {
    scopes.put(caller, number_of(scope.name), number_of(scope.call_file), scope.call_line,
               scope.first_line, scope.call_discriminator);
    return ++scopes.count;
  };
  for (const auto& [address, point] : points_) {
    points.put(address, number_of(point.file), point.line,
               map_scopes(point.scope, scope_numbers, put_scope), point.discriminator);
    ++points.count;
  }
  CacheSection body;
  for (const CacheSection* section : {&texts, &scopes, &points}) {
    body.put(section->count);
    body.bytes += section->bytes;
  }
  CacheSection head{.bytes = std::string(source_cache_signature)};
  head.put(crc32_of(body.bytes));
  return head.bytes + body.bytes;
}

std::vector<uint64_t> SourceCache::missing(std::span<const uint64_t> addresses) const {
  const std::scoped_lock lock(mutex_);
  std::vector<uint64_t> unknown;
  std::ranges::copy_if(addresses, std::back_inserter(unknown),
                       [&](uint64_t address) { return !points_.contains(address); });
  return unknown;
}

void SourceCache::add(std::span<const uint64_t> addresses, SourcePoints found) {
  const std::scoped_lock lock(mutex_);
  for (size_t at = 0; at < addresses.size(); ++at)
    points_.try_emplace(addresses[at], found.points[at]);
  scopes_.absorb(std::move(found.memory));
}

void SourceCache::save() {
  const std::scoped_lock lock(mutex_);
  if (points_.size() <= saved_points_ + (saved_points_ / 8)) return;
  // After a failure, one warning is enough.
  saved_points_ = folder_.keep(serialize(), path_) ? points_.size() : SIZE_MAX / 2;
  folder_.prune();
}

SourcePoints SourceCache::find(std::span<const uint64_t> addresses, SourceDetail detail) const {
  const std::scoped_lock lock(mutex_);
  SourcePoints found;
  found.points.reserve(addresses.size());
  HashMap<const SourceScope*, const SourceScope*> without_lines;
  const auto drop_lines = [&](const SourceScope& scope, const SourceScope* caller) {
    return stored_scope({.caller = caller, .name = scope.name, .first_line = scope.first_line},
                        found.memory);
  };
  for (const uint64_t address : addresses) {
    const SourcePoint& point = points_.at(address);
    found.points.push_back(
        detail == SourceDetail::scopes_and_lines
            ? point
            : SourcePoint{.scope = map_scopes(point.scope, without_lines, drop_lines)});
  }
  return found;
}

}  // namespace proflens
