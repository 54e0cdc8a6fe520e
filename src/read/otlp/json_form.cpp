#include "read/otlp/json_form.h"

#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "model/otlp_fields.h"

namespace proflens::otlp {
namespace {

struct JsonField {
  std::string_view message;
  std::string_view name;  // in lower case, without underscores
  uint8_t number;
  std::string_view type;  // another message, or one of the five below
};

// Version 1.8 has other names for some.
constexpr auto json_fields = std::to_array<JsonField>({
    {"sample", "stackindex", sample::stack, "integer"},
    {"sample", "attributeindices", sample::attributes, "integer"},
    {"sample", "linkindex", sample::link, "integer"},
    {"sample", "values", sample::values, "integer"},
    {"sample", "timestampsunixnano", sample::timestamps, "fixed"},
    {"stack", "locationindices", stack::locations, "integer"},
    {"location", "mappingindex", location::mapping, "integer"},
    {"location", "address", location::address, "integer"},
    {"location", "lines", location::lines, "line"},
    {"location", "line", location::lines, "line"},
    {"location", "attributeindices", location::attributes, "integer"},
    {"line", "functionindex", line::function, "integer"},
    {"line", "line", line::line, "integer"},
    {"line", "column", line::column, "integer"},
    {"function", "namestrindex", function::name, "integer"},
    {"function", "systemnamestrindex", function::system_name, "integer"},
    {"function", "filenamestrindex", function::filename, "integer"},
    {"function", "startline", function::start_line, "integer"},
    {"mapping", "memorystart", mapping::start, "integer"},
    {"mapping", "memorylimit", mapping::limit, "integer"},
    {"mapping", "fileoffset", mapping::file_offset, "integer"},
    {"mapping", "filenamestrindex", mapping::filename, "integer"},
    {"mapping", "attributeindices", mapping::attributes, "integer"},
    {"link", "traceid", link::trace_id, "text"},
    {"link", "spanid", link::span_id, "text"},
    {"attribute", "keystrindex", attribute::key, "integer"},
    {"attribute", "value", attribute::value, "value"},
    {"attribute", "unitstrindex", attribute::unit, "integer"},
    {"pair", "key", key_value::key, "text"},
    {"pair", "value", key_value::value, "value"},
    {"pair", "keystrindex", key_value::key_index, "integer"},
    {"value", "stringvalue", any_value::string, "text"},
    {"value", "bytesvalue", any_value::string, "text"},
    {"value", "boolvalue", any_value::boolean, "boolean"},
    {"value", "intvalue", any_value::integer, "integer"},
    {"value", "doublevalue", any_value::real, "real"},
    {"value", "arrayvalue", any_value::array, "array"},
    {"value", "stringvaluestrindex", any_value::string_index, "integer"},
    {"array", "values", 1, "value"},
    {"valuetype", "typestrindex", value_type::type, "integer"},
    {"valuetype", "unitstrindex", value_type::unit, "integer"},
    {"profile", "sampletype", profile::sample_type, "valuetype"},
    {"profile", "samples", profile::samples, "sample"},
    {"profile", "sample", profile::samples, "sample"},
    {"profile", "timeunixnano", profile::time, "fixed"},
    {"profile", "durationnano", profile::duration, "integer"},
    {"profile", "periodtype", profile::period_type, "valuetype"},
    {"profile", "period", profile::period, "integer"},
    {"profile", "attributeindices", profile::attributes, "integer"},
    {"dictionary", "mappingtable", dictionary::mappings, "mapping"},
    {"dictionary", "locationtable", dictionary::locations, "location"},
    {"dictionary", "functiontable", dictionary::functions, "function"},
    {"dictionary", "linktable", dictionary::links, "link"},
    {"dictionary", "stringtable", dictionary::strings, "text"},
    {"dictionary", "attributetable", dictionary::attributes, "attribute"},
    {"dictionary", "stacktable", dictionary::stacks, "stack"},
    {"scope", "attributes", scope::attributes, "pair"},
    {"scopeprofiles", "scope", scope_profiles::scope, "scope"},
    {"scopeprofiles", "profiles", scope_profiles::profiles, "profile"},
    {"resource", "attributes", resource::attributes, "pair"},
    {"resourceprofiles", "resource", resource_profiles::resource, "resource"},
    {"resourceprofiles", "scopeprofiles", resource_profiles::scope_profiles, "scopeprofiles"},
    {"data", "resourceprofiles", data::resource_profiles, "resourceprofiles"},
    {"data", "dictionary", data::dictionary, "dictionary"},
});

// Those of 64 bits are in quotes.
uint64_t integer_in(JsonValue value, const JsonPlace& place) {
  if (value.is_int64()) return value.get_int64().value();
  if (!value.is_string()) return value.get_uint64();
  if (const auto number = parse_integer<int64_t>(value.get_string())) return *number;
  if (const auto number = parse_integer<uint64_t>(value.get_string())) return *number;
  throw place.error("expected a whole number");
}

std::string encode_message(JsonValue object, std::string_view message, JsonPlace& place, int depth);

void encode_value(protozero::pbf_writer& writer, const JsonField& field, JsonValue value,
                  JsonPlace& place, int depth) {
  if (field.type == "integer") {
    writer.add_uint64(field.number, integer_in(value, place));
  } else if (field.type == "fixed") {
    writer.add_fixed64(field.number, integer_in(value, place));
  } else if (field.type == "boolean") {
    writer.add_bool(field.number, value.get_bool());
  } else if (field.type == "real" && value.is_number()) {
    writer.add_double(field.number, value.get_double());
  } else if (field.type == "text" || field.type == "real") {
    const std::string_view text = value.get_string();  // a real one may be "NaN"
    writer.add_bytes(field.type == "text" ? field.number : uint8_t{any_value::string}, text.data(),
                     text.size());
  } else {
    writer.add_bytes(field.number, encode_message(value, field.type, place, depth + 1));
  }
}

std::string encode_message(JsonValue object, std::string_view message, JsonPlace& place,
                           int depth) {
  constexpr int max_depth = 16;  // only values nest, and the deep ones are not shown
  std::string bytes;
  if (depth == max_depth) return bytes;
  protozero::pbf_writer writer(bytes);
  for (const auto [key, value] : object.get_object()) {
    std::string name = lower_case(key);
    std::erase(name, '_');
    const auto* const field = std::ranges::find_if(json_fields, [&](const JsonField& known) {
      return known.message == message && known.name == name;
    });
    if (field == json_fields.end() || value.is_null()) continue;
    place.enter(key);
    if (!value.is_array()) {
      encode_value(writer, *field, value, place, depth);
      continue;
    }
    size_t index = 0;
    for (const JsonValue item : value) {
      place.enter(key, index++);
      encode_value(writer, *field, item, place, depth);
    }
  }
  return bytes;
}

}  // namespace

std::string protobuf_of_json(JsonValue data, JsonPlace& place) {
  return encode_message(data, "data", place, 0);
}

}  // namespace proflens::otlp
