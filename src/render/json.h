// JSON documents. The library's header is slow to compile: for one value, see json_value().
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace proflens {

using Json = nlohmann::ordered_json;

// On one line, in ASCII. Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value) {
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

template <class Items, class ToJson>
Json json_array(const Items& items, const ToJson& to_json) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(to_json(item));
  return array;
}

// An object that is not empty, with one more member: an array too long to be held as a tree.
template <class Items, class ToJson>
std::string json_text(const Json& object, std::string_view key, const Items& items,
                      const ToJson& to_json) {
  std::string text = json_text(object);
  text.back() = ',';
  text += json_text(key) + ":[";
  for (const auto& item : items) {
    if (text.back() != '[') text += ',';
    text += json_text(to_json(item));
  }
  text += "]}";
  return text;
}

}  // namespace proflens
