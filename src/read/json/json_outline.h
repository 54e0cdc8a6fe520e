// JSON's structure without its values: enough to tell formats apart, and to cut a long array.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"

namespace proflens {

inline constexpr std::string_view json_blanks = " \t\r\n";

// Finds the ends of the items in an array or object, in text that may come in pieces. It does not
// check what lies between.
class JsonScanner {
 public:
  // The place of the next ',' or ':' of the container that the text began in, or of its closing
  // bracket. npos if the text ends first; the next call may go on with more of it.
  size_t next_mark(std::string_view text, size_t from);

 private:
  size_t depth_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
};

enum class JsonKind : uint8_t {
  not_json,
  unknown,
  cpuprofile,
  heapprofile,
  chrome_trace,
  firefox,
  speedscope,
  otlp,
};

struct JsonOutline {
  static constexpr size_t max_keys = 100;
  static constexpr size_t max_bytes = size_t{64} << 20;

  JsonKind kind = JsonKind::not_json;
  std::vector<std::string> keys;  // of the top level, or of an array's first item, as far as needed
  bool is_past_limit = false;     // so a later key might have told the kind
};

// Only peeks.
JsonOutline outline_json(Input& input);

}  // namespace proflens
