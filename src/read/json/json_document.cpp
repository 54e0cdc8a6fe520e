#include "read/json/json_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "read/input_limits.h"

namespace proflens {
namespace {

// `at` is the backslash. Returns how many characters the escape has.
size_t mend_escape(std::span<char> text, size_t at, bool& has_mended) {
  const auto unit_at = [&](size_t start) -> uint16_t {
    const std::string_view escape = std::string_view(text.data(), text.size()).substr(start, 6);
    if (escape.size() < 6 || !escape.starts_with("\\u")) return 0;
    return parse_integer<uint16_t>(escape.substr(2), 16).value_or(0);
  };
  const uint16_t unit = unit_at(at);
  if (unit < 0xd800 || unit > 0xdfff) return 2;
  if (unit < 0xdc00 && (unit_at(at + 6) & 0xfc00) == 0xdc00) return 12;
  std::ranges::copy(std::string_view("fffd"), &text[at + 2]);
  has_mended = true;
  return 6;
}

size_t mend_number(std::span<char> text, size_t at, bool& has_mended) {
  const std::string_view rest = std::string_view(text.data(), text.size()).substr(at);
  const std::string_view number = rest.substr(0, rest.find_first_not_of("+-.eE0123456789"));
  if (number.size() < 20 || number.find_first_of(".eE") != std::string_view::npos ||
      parse_integer<int64_t>(number) || parse_integer<uint64_t>(number)) {
    return number.size();
  }
  // Its last two digits give way to the power of ten that they stood for.
  std::ranges::copy(std::string_view("e2"), &text[at + number.size() - 2]);
  has_mended = true;
  return number.size();
}

}  // namespace

bool mend_json(std::span<char> text, simdjson::error_code code) {
  if (code != simdjson::NUMBER_ERROR && code != simdjson::STRING_ERROR) return false;
  bool has_mended = false;
  bool in_string = false;
  for (size_t at = 0; at < text.size();) {
    const char character = text[at];
    if (in_string && character == '\\') {
      at += mend_escape(text, at, has_mended);
    } else if (!in_string && (character == '-' || (character >= '0' && character <= '9'))) {
      at += mend_number(text, at, has_mended);
    } else {
      in_string ^= character == '"';
      ++at;
    }
  }
  return has_mended;
}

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
  if (std::abs(value) >= static_cast<double>(limits::time_ns)) throw error(time_out_of_range());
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
  const auto parse = [&] {
    return parser.parse_into_document(document_, text.data(), text.size(), false).get(root_);
  };
  if (code == simdjson::SUCCESS) code = parse();
  if (mend_json(bytes, code)) code = parse();
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code != simdjson::SUCCESS)
    throw json_syntax_error(file, text, code, offset + bytes.size() - text.size());
}

}  // namespace proflens
