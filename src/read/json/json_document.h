// What the readers of JSON share. They let simdjson throw for a value of the wrong type, and say
// in a JsonPlace what they are reading, so that the error can name it.
#pragma once

#include <simdjson.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "io/input.h"

namespace proflens {

using JsonValue = simdjson::dom::element;

// The part of a document that is being read.
struct JsonPlace {
  static constexpr size_t whole = SIZE_MAX;

  std::string file;
  std::string within;  // "threads[2].", or empty
  std::string_view field;
  size_t index = whole;

  void enter(std::string_view name, size_t at = whole) {
    field = name;
    index = at;
  }
  Error error(std::string_view cause) const;
  Error error(const simdjson::simdjson_error& problem) const;
  // A number of units of `tick` nanoseconds.
  int64_t nanoseconds(JsonValue number, double tick) const;
  int64_t rounded(double number) const;
};

// Nothing if `object` is none, lacks the key, or has null there.
std::optional<JsonValue> member(JsonValue object, std::string_view key);
// Empty unless it is there and a string.
std::string_view text_member(JsonValue object, std::string_view key);

// With the room that simdjson reads into after it.
std::string read_padded_json(Input& input);
// `text` is at `offset` in the file. simdjson does not say where a fault is, so this finds it.
Error json_syntax_error(std::string_view file, std::string_view text, simdjson::error_code code,
                        uint64_t offset = 0);

// Browsers write two things that JSON allows and simdjson refuses: integers of more than 64 bits,
// and halves of surrogate pairs. If `code` may be about those, this rewrites them in place, as real
// numbers and as U+FFFD, and returns whether there were any.
bool mend_json(std::span<char> text, simdjson::error_code code);

class JsonDocument {
 public:
  JsonDocument(std::string_view file, std::string bytes, uint64_t offset = 0);
  explicit JsonDocument(Input& input) : JsonDocument(input.name(), read_padded_json(input)) {}

  JsonValue root() const { return root_; }

 private:
  simdjson::dom::document document_;
  JsonValue root_;
};

}  // namespace proflens
