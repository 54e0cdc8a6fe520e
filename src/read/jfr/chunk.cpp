#include "read/jfr/chunk.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"

namespace proflens::jfr {
namespace {

constexpr int max_nesting = 32;

}  // namespace

ChunkHeader::ChunkHeader(Cursor cursor) {
  cursor.skip(magic.size());
  major = cursor.u16();
  minor = cursor.u16();
  size = cursor.u64();
  cursor.u64();  // the last checkpoint, which the walk over the events finds too
  metadata_position = cursor.u64();
  start_ns = static_cast<int64_t>(cursor.u64());
  cursor.u64();  // the duration
  start_ticks = cursor.u64();
  ticks_per_second = static_cast<int64_t>(cursor.u64());
  is_finished = cursor.u8() == 0;
  cursor.skip(2);
  has_compressed_integers = (cursor.u8() & 1) != 0;
}

int64_t FieldValues::integer(size_t field) const {
  if (field == no_field || type->fields[field].encoding > Encoding::byte) return 0;
  if (type->fields[field].is_int) return static_cast<int32_t>(values[field]);
  return static_cast<int64_t>(values[field]);
}

double FieldValues::real(size_t field) const {
  const Encoding encoding = field == no_field ? Encoding::integer : type->fields[field].encoding;
  const bool is_real = encoding == Encoding::float32 || encoding == Encoding::float64;
  return is_real ? std::bit_cast<double>(values[field]) : static_cast<double>(integer(field));
}

Chunk::Chunk(const ChunkHeader& header, const ChunkBytes& bytes) : header_(header), bytes_(bytes) {
  if (!header.has_compressed_integers) {
    throw at(0).error("the chunk has integers of fixed size, which no JDK since 11 writes");
  }
  if (header.ticks_per_second <= 0 || header.start_ns < 0 || header.start_ns >= limits::time_ns) {
    throw at(0).error("the chunk's clock is out of range");
  }
  metadata_ = read_metadata(at(header.metadata_position));
  constants_.resize(metadata_.types.size());
  for (ChunkCursor events = at(ChunkHeader::bytes); events.remaining() > 0;) {
    ChunkCursor event = events.take_event();
    if (event.integer() == checkpoint_id) index_constants(event);
  }
}

// Pools do not say how long they are, so every value must be walked.
void Chunk::index_constants(ChunkCursor checkpoint) {
  for (int skipped = 0; skipped < 3; ++skipped) checkpoint.integer();  // time, duration, link
  checkpoint.byte();
  for (uint64_t pools = checkpoint.count(); pools > 0; --pools) {
    const uint64_t id = checkpoint.integer();
    const TypeIndex type = metadata_.with_id(id);
    uint64_t left = checkpoint.count();
    if (left > 0 && type == no_id<TypeIndex>) {
      throw checkpoint.error(fmt::format("constants have the type {}, which is not defined", id));
    }
    for (; left > 0; --left) {
      const uint64_t key = checkpoint.integer();
      constants_[type].try_emplace(key, checkpoint.position());
      skip_one(checkpoint, type, metadata_.types[type].encoding, 0);
    }
  }
}

void Chunk::skip(ChunkCursor& cursor, const Field& field, int depth) const {
  uint64_t left = field.is_array ? cursor.count() : 1;
  if (const Type& type = metadata_.types[field.type];
      field.encoding == Encoding::structure && type.has_only_integers) {
    cursor.skip_integers(left * type.fields.size());
    return;
  }
  for (; left > 0; --left) skip_one(cursor, field.type, field.encoding, depth + 1);
}

void Chunk::skip_one(ChunkCursor& cursor, TypeIndex type, Encoding encoding, int depth) const {
  switch (encoding) {
    case Encoding::integer: cursor.integer(); return;
    case Encoding::byte: cursor.byte(); return;
    case Encoding::float32: cursor.take(sizeof(float)); return;
    case Encoding::float64: cursor.take(sizeof(double)); return;
    case Encoding::string: cursor.skip_string(); return;
    case Encoding::structure: break;
  }
  const std::vector<Field>& fields = metadata_.types[type].fields;
  // So every step takes a byte, and the time is bound by the file's size.
  if (depth > max_nesting || (depth > 0 && fields.empty())) {
    throw cursor.error(fmt::format("the type '{}' is empty, or nested deeper than the limit of {}",
                                   metadata_.types[type].name, max_nesting));
  }
  for (const Field& field : fields) {
    if (field.encoding == Encoding::integer && !field.is_array) {
      cursor.integer();
    } else {
      skip(cursor, field, depth);
    }
  }
}

void Chunk::read(ChunkCursor& cursor, TypeIndex type, FieldValues& record) const {
  record.type = &metadata_.types[type];
  record.values.resize(record.type->fields.size());
  uint64_t* value = record.values.data();
  for (const Field& field : record.type->fields) {
    if (field.is_array || field.encoding >= Encoding::string) {
      *value = cursor.position();
      skip(cursor, field, 0);
    } else if (field.encoding == Encoding::integer) {
      *value = cursor.integer();
    } else if (field.encoding == Encoding::byte) {
      *value = cursor.byte();
    } else if (field.encoding == Encoding::float64) {
      *value = load<uint64_t>(cursor.take(sizeof(double)).data(), std::endian::big);
    } else {
      const auto bits = load<uint32_t>(cursor.take(sizeof(float)).data(), std::endian::big);
      *value = std::bit_cast<uint64_t>(double{std::bit_cast<float>(bits)});
    }
    ++value;
  }
}

std::optional<ChunkCursor> Chunk::constant(TypeIndex type, uint64_t key) const {
  const auto found = constants_[type].find(key);
  return found == constants_[type].end() ? std::nullopt : std::optional(at(found->second));
}

std::optional<ChunkCursor> Chunk::find(const FieldValues& record, size_t field) const {
  if (field == no_field) return std::nullopt;
  const Field& described = record.type->fields[field];
  if (described.is_array || described.encoding >= Encoding::string) return at(record.values[field]);
  return described.is_key ? constant(described.type, record.values[field]) : std::nullopt;
}

std::optional<FieldValues> Chunk::record(const FieldValues& of, size_t field) const {
  std::optional<ChunkCursor> cursor = find(of, field);
  if (!cursor || of.type->fields[field].is_array) return std::nullopt;
  FieldValues found;
  read(*cursor, of.type->fields[field].type, found);
  return found;
}

std::string Chunk::text(const FieldValues& of, size_t field) const {
  std::optional<FieldValues> inner;
  const FieldValues* holder = &of;
  for (int depth = 0; depth < max_nesting && field != no_field; ++depth) {
    const TypeIndex type = holder->type->fields[field].type;
    if (metadata_.types[type].encoding == Encoding::string) {
      std::optional<ChunkCursor> cursor = find(*holder, field);
      if (!cursor) break;
      ChunkCursor::StringTag tag = cursor->string_tag();
      if (tag == ChunkCursor::StringTag::key) {
        cursor = constant(type, cursor->integer());
        if (!cursor) break;
        tag = cursor->string_tag();
      }
      return cursor->string(tag);
    }
    inner = record(*holder, field);
    if (!inner) break;
    holder = &*inner;
    field = inner->values.size() == 1 ? 0 : inner->type->field_named("name");
  }
  return {};
}

int64_t Chunk::ticks_in_ns(int64_t ticks) const {
  constexpr int64_t second = 1'000'000'000;
  const __int128_t ns = header_.ticks_per_second == second
                            ? ticks
                            : __int128_t{ticks} * second / header_.ticks_per_second;
  return static_cast<int64_t>(std::clamp<__int128_t>(ns, -limits::time_ns, limits::time_ns));
}

uint64_t Chunk::time_ns(const FieldValues& record, size_t field) const {
  if (field == no_field) return header_.start_ns;
  const auto ticks = static_cast<int64_t>(record.bits(field) - header_.start_ticks);
  return std::clamp<int64_t>(header_.start_ns + ticks_in_ns(ticks), 0, limits::time_ns);
}

int64_t Chunk::span_ns(const FieldValues& record, size_t field) const {
  const int64_t span = record.integer(field);
  if (span <= 0) return 0;
  const int64_t unit = record.type->fields[field].unit_in_ns;
  return unit == 0 ? ticks_in_ns(span) : std::min(span, limits::time_ns / unit) * unit;
}

}  // namespace proflens::jfr
