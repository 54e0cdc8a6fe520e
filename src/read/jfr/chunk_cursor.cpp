#include "read/jfr/chunk_cursor.h"

#include <fmt/core.h>

#include <codecvt>
#include <locale>

#include "read/input_limits.h"

namespace proflens::jfr {

void ChunkCursor::fail_short() const {
  throw error("a value goes past the end of its event or chunk");
}

ChunkCursor::StringTag ChunkCursor::string_tag() {
  const auto tag = static_cast<StringTag>(byte());
  if (tag > StringTag::latin1) {
    throw error(fmt::format("a string has the unknown encoding {}", static_cast<int>(tag)));
  }
  return tag;
}

void ChunkCursor::skip_string() {
  const StringTag tag = string_tag();
  if (tag == StringTag::key) integer();
  if (tag == StringTag::utf8 || tag == StringTag::latin1) take(integer());
  if (tag != StringTag::utf16) return;
  for (uint64_t left = count(); left > 0; --left) integer();
}

std::string ChunkCursor::string(StringTag tag) {
  if (tag == StringTag::key) integer();
  if (tag < StringTag::utf8) return {};
  const uint64_t length = count();
  if (length > limits::name_bytes) throw error(name_too_long());
  if (tag == StringTag::utf8) return std::string(take(length));
  std::u16string units(length, u'\0');
  bool is_ascii = true;
  for (char16_t& unit : units) {
    unit = static_cast<char16_t>(tag == StringTag::latin1 ? byte() : integer());
    is_ascii &= unit < 0x80;
  }
  if (is_ascii) return {units.begin(), units.end()};
  return std::wstring_convert<std::codecvt_utf8_utf16<char16_t>, char16_t>("\uFFFD").to_bytes(
      units);
}

}  // namespace proflens::jfr
