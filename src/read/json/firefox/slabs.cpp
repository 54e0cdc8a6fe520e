#include "read/json/firefox/slabs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/cursor.h"
#include "base/text.h"
#include "read/input_limits.h"

namespace proflens::firefox {
namespace {

enum class SlabType : uint8_t { i8, u8, i16, u16, i32, u32, f32, f64, i64, u64, json };

class SlabExpander {
 public:
  SlabExpander(std::string_view bytes, std::string_view file)
      : cursor_(bytes, std::endian::little, file), bytes_(bytes) {}

  std::string run() && {
    constexpr size_t magic_bytes = 8;
    constexpr size_t entry_bytes = 12;
    require(magic_bytes + entry_bytes);
    cursor_.skip(magic_bytes);
    if (const uint32_t version = cursor_.u32(); version != 1) {
      throw cursor_.error(
          fmt::format("version {} of the JSLB container is not known; 1 is", version));
    }
    const uint32_t count = cursor_.u32();
    const uint32_t root = cursor_.u32();
    require(cursor_.position() + (count * entry_bytes));
    while (slabs_.size() < count) {
      const auto type = static_cast<SlabType>(std::min<uint32_t>(cursor_.u32(), UINT8_MAX));
      const uint64_t start = cursor_.u32();
      const uint64_t size = cursor_.u32();
      require(start + size);
      slabs_.push_back({type, bytes_.substr(start, size)});
    }
    append_slab(root, 0);
    return std::move(text_);
  }

 private:
  struct Slab {
    SlabType type;
    std::string_view bytes;
  };

  void require(uint64_t size) const {
    if (size > bytes_.size()) throw cursor_.error("the file is cut short");
  }

  template <class Number, class Bits>
  void append_numbers(std::string_view bytes) {
    text_ += '[';
    for (size_t at = 0; at + sizeof(Bits) <= bytes.size(); at += sizeof(Bits)) {
      const auto number = std::bit_cast<Number>(load<Bits>(&bytes[at], std::endian::little));
      if (at > 0) text_ += ',';
      if (std::isfinite(number)) {
        fmt::format_to(std::back_inserter(text_), "{}", +number);
      } else {
        text_ += "null";
      }
    }
    text_ += ']';
  }

  // The key cannot be a part of a string, where its quotes would be escaped.
  void append_json(std::string_view json, int depth) {
    constexpr std::string_view key = "\"$s\"";
    for (size_t from = 0, at = 0; (at = json.find(key, from)) != std::string_view::npos;) {
      const size_t open = json.find_last_not_of(" \t\r\n", at - 1);
      const size_t end = json.find_first_not_of(": \t\r\n0123456789", at + key.size());
      const std::string_view value = trim(json.substr(at + key.size(), end - at - key.size()));
      const auto index =
          value.empty() ? std::nullopt : parse_integer<uint32_t>(trim(value.substr(1)));
      from = at + 1;
      if (!index || std::max(open, end) >= json.size() || json[open] != '{' || json[end] != '}')
        continue;
      text_ += json.substr(0, open);
      append_slab(*index, depth + 1);
      json.remove_prefix(end + 1);
      from = 0;
    }
    text_ += json;
  }

  void append_slab(uint32_t index, int depth) {
    constexpr int max_depth = 16;
    constexpr uint64_t max_uses = 16;  // of the file's bytes, on average
    if (index >= slabs_.size()) throw cursor_.error(fmt::format("there is no slab {}", index));
    const auto& [type, bytes] = slabs_[index];
    used_bytes_ += bytes.size() + 1;
    if (depth > max_depth || used_bytes_ > max_uses * bytes_.size()) {
      throw cursor_.error("slabs are nested or used again more often than the limit of 16");
    }
    if (text_.size() > limits::whole_input_bytes) throw cursor_.error(too_large("the content"));
    switch (type) {
      case SlabType::i8: return append_numbers<int8_t, uint8_t>(bytes);
      case SlabType::u8: return append_numbers<uint8_t, uint8_t>(bytes);
      case SlabType::i16: return append_numbers<int16_t, uint16_t>(bytes);
      case SlabType::u16: return append_numbers<uint16_t, uint16_t>(bytes);
      case SlabType::i32: return append_numbers<int32_t, uint32_t>(bytes);
      case SlabType::u32: return append_numbers<uint32_t, uint32_t>(bytes);
      case SlabType::f32: return append_numbers<float, uint32_t>(bytes);
      case SlabType::f64: return append_numbers<double, uint64_t>(bytes);
      case SlabType::i64: return append_numbers<int64_t, uint64_t>(bytes);
      case SlabType::u64: return append_numbers<uint64_t, uint64_t>(bytes);
      case SlabType::json: return append_json(bytes, depth);
    }
    throw cursor_.error(fmt::format("slab {} has an unknown type", index));
  }

  Cursor cursor_;
  std::string_view bytes_;
  std::vector<Slab> slabs_;
  std::string text_;
  uint64_t used_bytes_ = 0;
};

}  // namespace

std::string json_of_slabs(std::string_view bytes, std::string_view file) {
  return SlabExpander(bytes, file).run();
}

}  // namespace proflens::firefox
