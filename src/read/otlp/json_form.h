#pragma once

#include <string>

#include "read/json/json_document.h"

namespace proflens::otlp {

// A ProfilesData in JSON as the same in protobuf, with the fields that are read. The ids of a link
// stay text. Throws simdjson's error, with the field in `place`.
std::string protobuf_of_json(JsonValue data, JsonPlace& place);

}  // namespace proflens::otlp
