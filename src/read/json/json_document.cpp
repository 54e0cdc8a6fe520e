#include "read/json/json_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"

namespace proflens {

Error JsonPlace::error(std::string_view cause) const {
  const std::string item = index == whole ? "" : fmt::format("[{}]", index);
  return Error::in_file(file, fmt::format("{}{}{}: {}", within, field, item, cause));
}

Error JsonPlace::error(const simdjson::simdjson_error& problem) const {
  return error(problem.error() == simdjson::NO_SUCH_FIELD ? "a required field is missing"
                                                          : "a value has the wrong type or size");
}

int64_t JsonPlace::nanoseconds(JsonValue number, double tick) const {
  const double value = number.get_double().value() * tick;
  if (std::abs(value) >= static_cast<double>(limits::time_ns))
    throw error("the time is out of range");
  return number.is_int64() ? number.get_int64().value() * static_cast<int64_t>(tick)
                           : std::llround(value);
}

int64_t JsonPlace::rounded(double number) const {
  if (std::isnan(number) || std::abs(number) >= static_cast<double>(limits::time_ns)) {
    throw error("a number is missing or out of range");
  }
  return std::llround(number);
}

std::optional<JsonValue> member(JsonValue object, std::string_view key) {
  JsonValue value;
  if (object[key].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return value;
}

std::string_view text_member(JsonValue object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? text : "";
}

std::string read_padded_json(Input& input) {
  const uint64_t size = input.size().value_or(UINT64_MAX);
  if (size > limits::whole_input_bytes) return input.read_all();
  std::string bytes(size + simdjson::SIMDJSON_PADDING, '\0');
  bytes.resize(input.read(std::span(bytes).first(size)));
  return bytes;
}

Error json_syntax_error(std::string_view file, std::string_view text, simdjson::error_code code,
                        uint64_t offset) {
  try {
    const auto keep_nothing = [](int, nlohmann::json::parse_event_t, nlohmann::json&) {
      return false;
    };
    std::ignore = nlohmann::json::parse(text, keep_nothing);
  } catch (const nlohmann::json::parse_error& problem) {
    return Error::at_offset(
        file, offset + problem.byte - 1,
        problem.byte > text.size() ? "the JSON is cut short" : "not valid JSON");
  } catch (const nlohmann::json::exception& problem) {
    return Error::in_file(file, problem.what());
  }
  return Error::in_file(file, simdjson::error_message(code));
}

JsonDocument::JsonDocument(std::string_view file, std::string bytes, uint64_t offset) {
  bytes.reserve(bytes.size() + simdjson::SIMDJSON_PADDING);
  const std::string_view text = without_byte_order_mark(bytes);
  simdjson::dom::parser parser;
  // Each frame of V8's nested layout is an object in an array.
  simdjson::error_code code =
      parser.allocate(text.size(), std::min(text.size() + 1, 2 * limits::stack_depth));
  if (code == simdjson::SUCCESS) {
    code = parser.parse_into_document(document_, text.data(), text.size(), false).get(root_);
  }
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code != simdjson::SUCCESS)
    throw json_syntax_error(file, text, code, offset + bytes.size() - text.size());
}

}  // namespace proflens
