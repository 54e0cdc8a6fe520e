#include "fleet/columns.h"

#include <simdjson.h>

#include "write/table.h"

namespace proflens {

std::string as_utf8(std::string_view text) {
  if (simdjson::validate_utf8(text)) return std::string(text);
  simdjson::dom::parser parser;
  return std::string(parser.parse(json_string(text)).get_string().value());
}

}  // namespace proflens
