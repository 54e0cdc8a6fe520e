#include "read/json/firefox/tables.h"

#include <fmt/core.h>

#include "read/input_limits.h"

namespace proflens::firefox {
namespace {

double cell_number(JsonValue cell) {
  if (cell.is_bool()) return cell.get_bool() ? 1 : 0;
  return cell.is_null() ? NAN : cell.get_double().value();
}

}  // namespace

NumberColumn::NumberColumn(std::optional<JsonValue> table, std::string_view name) {
  if (!table) return;
  const std::optional<JsonValue> schema = member(*table, "schema");
  const std::optional<JsonValue> found = member(schema.value_or(*table), name);
  if (!found) return;
  if (!schema) {
    for (const JsonValue cell : *found) values_.push_back(cell_number(cell));
    return;
  }
  const uint64_t position = *found;
  for (const JsonValue row : (*table)["data"]) {
    JsonValue cell;
    const bool has_cell = row.get_array().value().at(position).get(cell) == simdjson::SUCCESS;
    values_.push_back(has_cell ? cell_number(cell) : NAN);
  }
}

size_t checked_index(std::optional<uint64_t> index, size_t size, std::string_view of,
                     const JsonPlace& place) {
  if (!index) throw place.error(fmt::format("its {} is missing", of));
  if (*index >= size) throw place.error(fmt::format("there is no {} {}", of, *index));
  return *index;
}

Strings::Strings(JsonValue array, const JsonPlace& place) : place_(place) {
  for (const JsonValue item : array) {
    texts_.push_back(item.is_null() ? "" : item.get_string().value());
  }
}

// Markers keep whole screenshots here, so a long string is a fault only once it is used as a name.
std::string_view Strings::at(std::optional<uint64_t> index) const {
  const std::string_view text = texts_[checked_index(index, texts_.size(), "string", place_)];
  if (text.size() > limits::name_bytes) throw place_.error(name_too_long());
  return text;
}

}  // namespace proflens::firefox
