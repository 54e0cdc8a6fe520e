// A chunk describes its own types: their ids, and the names, order and encodings of their fields.
#pragma once

#include <string>
#include <vector>

#include "base/hash.h"
#include "base/ids.h"
#include "read/jfr/chunk_cursor.h"

namespace proflens::jfr {

enum class TypeIndex : uint32_t {};
enum class Encoding : uint8_t { integer, byte, float32, float64, string, structure };

struct Field {
  std::string name;
  TypeIndex type{};
  Encoding encoding = Encoding::integer;  // of a key, if it is one
  bool is_key = false;                    // into its type's pool of constants
  bool is_array = false;
  bool is_int = false;     // of 32 bits, with a sign
  int64_t unit_in_ns = 0;  // of a span of time; 0 for ticks
};

inline constexpr size_t no_field = SIZE_MAX;

struct Type {
  std::string name;
  Encoding encoding = Encoding::structure;
  std::vector<Field> fields;
  bool has_only_integers = false;

  size_t field_named(std::string_view wanted) const;
};

struct Metadata {
  IdVector<TypeIndex, Type> types;
  HashMap<uint64_t, TypeIndex> by_id;

  // Both give no_id if there is none.
  TypeIndex named(std::string_view name) const;
  TypeIndex with_id(uint64_t id) const {
    const auto found = by_id.find(id);
    return found == by_id.end() ? no_id<TypeIndex> : found->second;
  }
};

// The cursor stands at the metadata event.
Metadata read_metadata(ChunkCursor cursor);

}  // namespace proflens::jfr
