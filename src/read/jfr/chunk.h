// A chunk is a header and events. Two kinds of event describe the others: the metadata has the
// types, and checkpoints have pools of constants, such as threads, stacks and methods.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "read/jfr/metadata.h"

namespace proflens::jfr {

struct ChunkHeader {
  static constexpr size_t bytes = 68;
  static constexpr std::string_view magic{"FLR\0", 4};

  explicit ChunkHeader(Cursor cursor);

  uint16_t major = 0;
  uint16_t minor = 0;
  uint64_t size = 0;
  uint64_t metadata_position = 0;
  int64_t start_ns = 0;  // since 1970
  uint64_t start_ticks = 0;
  int64_t ticks_per_second = 0;
  bool is_finished = false;
  bool has_compressed_integers = false;
};

// The fields of an event or a constant. A field that its type lacks reads as 0, or as empty.
struct FieldValues {
  const Type* type = nullptr;
  // Integers, keys and the bits of doubles. For strings, structures and arrays, their positions.
  std::vector<uint64_t> values;

  uint64_t bits(size_t field) const { return field == no_field ? 0 : values[field]; }
  int64_t integer(size_t field) const;
  double real(size_t field) const;
  int64_t integer(std::string_view name) const { return integer(type->field_named(name)); }
};

class Chunk {
 public:
  // Finds the constants, but decodes none until it is asked for.
  Chunk(const ChunkHeader& header, const ChunkBytes& bytes);
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  const Metadata& metadata() const { return metadata_; }
  uint64_t start_ns() const { return header_.start_ns; }
  ChunkCursor at(uint64_t position) const { return {bytes_, position}; }

  // Calls visit(TypeIndex, ChunkCursor&) for each event of a known type, at its first field.
  template <class Visit>
  void for_each_event(const Visit& visit) const {
    for (ChunkCursor events = at(ChunkHeader::bytes); events.remaining() > 0;) {
      ChunkCursor event = events.take_event();
      const uint64_t id = event.integer();
      const TypeIndex type = id > checkpoint_id ? metadata_.with_id(id) : no_id<TypeIndex>;
      if (type != no_id<TypeIndex>) visit(type, event);
    }
  }

  void read(ChunkCursor& cursor, TypeIndex type, FieldValues& record) const;
  // Where the value of a field lies, be it a constant or in place. Nothing for null.
  std::optional<ChunkCursor> find(const FieldValues& record, size_t field) const;
  std::optional<FieldValues> record(const FieldValues& of, size_t field) const;
  // Of a string, or of a type that wraps or is named by one, as symbols and classes are.
  std::string text(const FieldValues& of, size_t field) const;
  std::string text(const FieldValues& of, std::string_view name) const {
    return text(of, of.type->field_named(name));
  }

  uint64_t time_ns(const FieldValues& record, size_t field) const;
  int64_t span_ns(const FieldValues& record, size_t field) const;

 private:
  static constexpr uint64_t checkpoint_id = 1;

  void index_constants(ChunkCursor checkpoint);
  std::optional<ChunkCursor> constant(TypeIndex type, uint64_t key) const;
  void skip(ChunkCursor& cursor, const Field& field, int depth) const;
  void skip_one(ChunkCursor& cursor, TypeIndex type, Encoding encoding, int depth) const;
  int64_t ticks_in_ns(int64_t ticks) const;

  ChunkHeader header_;
  ChunkBytes bytes_;
  Metadata metadata_;
  IdVector<TypeIndex, HashMap<uint64_t, size_t>> constants_;  // positions by key
};

}  // namespace proflens::jfr
