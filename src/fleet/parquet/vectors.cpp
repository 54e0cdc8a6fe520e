#include "fleet/parquet/vectors.h"

#include <algorithm>

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

namespace proflens {
namespace {

struct ScalarType {
  duckdb_type id;
  std::string_view sql;
};

constexpr ScalarType scalar_type(const Boolean*) { return {DUCKDB_TYPE_BOOLEAN, "BOOLEAN"}; }
constexpr ScalarType scalar_type(const int32_t*) { return {DUCKDB_TYPE_INTEGER, "INTEGER"}; }
constexpr ScalarType scalar_type(const int64_t*) { return {DUCKDB_TYPE_BIGINT, "BIGINT"}; }
constexpr ScalarType scalar_type(const uint64_t*) { return {DUCKDB_TYPE_UBIGINT, "UBIGINT"}; }
constexpr ScalarType scalar_type(const Timestamp*) { return {DUCKDB_TYPE_TIMESTAMP, "TIMESTAMP"}; }
constexpr ScalarType scalar_type(const std::string*) { return {DUCKDB_TYPE_VARCHAR, "VARCHAR"}; }
constexpr ScalarType scalar_type(const Thousandths*) {
  return {DUCKDB_TYPE_DECIMAL, "DECIMAL(18, 3)"};
}

template <class T>
std::string sql_type_of(const std::vector<T>& values) {
  return std::string(scalar_type(values.data()).sql);
}

template <class T>
std::string sql_type_of(const Lists<T>& lists) {
  return sql_type_of(lists.items) + "[]";
}

template <class T>
OwnedType logical_type_of(const std::vector<T>& values) {
  const duckdb_type id = scalar_type(values.data()).id;
  return OwnedType(id == DUCKDB_TYPE_DECIMAL ? duckdb_create_decimal_type(18, 3)
                                             : duckdb_create_logical_type(id));
}

template <class T>
OwnedType logical_type_of(const Lists<T>& lists) {
  return OwnedType(duckdb_create_list_type(logical_type_of(lists.items).handle));
}

template <class T>
void fill_vector(const std::vector<T>& values, size_t first, size_t count, duckdb_vector vector) {
  if constexpr (std::is_same_v<T, std::string>) {
    for (size_t row = 0; row < count; ++row) {
      const std::string text = as_utf8(values[first + row]);
      duckdb_vector_assign_string_element_len(vector, row, text.data(), text.size());
    }
  } else {
    std::copy_n(values.begin() + first, count, static_cast<T*>(duckdb_vector_get_data(vector)));
  }
}

template <class T>
void fill_vector(const Lists<T>& lists, size_t first, size_t count, duckdb_vector vector) {
  const size_t first_item = lists.bounds[first];
  const size_t item_count = lists.bounds[first + count] - first_item;
  duckdb_list_vector_reserve(vector, item_count);
  duckdb_list_vector_set_size(vector, item_count);
  fill_vector(lists.items, first_item, item_count, duckdb_list_vector_get_child(vector));
  auto* entries = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
  for (size_t row = 0; row < count; ++row) {
    entries[row] = {lists.bounds[first + row] - first_item, lists[first + row].size()};
  }
}

void refuse_nulls(duckdb_vector vector, size_t count) {
  const uint64_t* valid = duckdb_vector_get_validity(vector);
  for (size_t row = 0; valid != nullptr && row < count; row += 64) {
    const uint64_t used = count - row >= 64 ? UINT64_MAX : (uint64_t{1} << (count - row)) - 1;
    if ((valid[row / 64] & used) != used) throw Error("a value is NULL");
  }
}

// A column's length is not known in advance, and faulting in fresh pages costs more than decoding
// what goes there. So it grows in few steps, and into huge pages.
template <class T>
void grow_column(std::vector<T>& values, size_t at_least) {
  std::vector<T> larger;
  reserve_in_huge_pages(larger, std::max(at_least, 4 * values.capacity()));
  larger.assign(std::make_move_iterator(values.begin()), std::make_move_iterator(values.end()));
  values = std::move(larger);
}

template <class T>
void append_run(const void* data, size_t first, size_t count, std::vector<T>& values) {
  if (values.size() + count > values.capacity()) grow_column(values, values.size() + count);
  if constexpr (std::is_same_v<T, std::string>) {
    for (const auto& text : std::span(static_cast<const duckdb_string_t*>(data) + first, count)) {
      const auto& inlined = text.value.inlined;
      values.emplace_back(duckdb_string_is_inlined(text) ? inlined.inlined : text.value.pointer.ptr,
                          inlined.length);
    }
  } else {
    const T* run = static_cast<const T*>(data) + first;
    values.insert(values.end(), run, run + count);
  }
}

template <class T>
void append_rows(duckdb_vector vector, size_t count, std::vector<T>& values) {
  append_run(duckdb_vector_get_data(vector), 0, count, values);
}

template <class T>
void append_rows(duckdb_vector vector, size_t count, Lists<T>& lists) {
  duckdb_vector child = duckdb_list_vector_get_child(vector);
  refuse_nulls(child, duckdb_list_vector_get_size(vector));
  const void* items = duckdb_vector_get_data(child);
  const auto* entries = static_cast<const duckdb_list_entry*>(duckdb_vector_get_data(vector));
  for (const duckdb_list_entry& entry : std::span(entries, count)) {
    append_run(items, entry.offset, entry.length, lists.items);
    lists.close();
  }
}

void start_scan(duckdb_init_info info) {
  duckdb_init_set_init_data(info, new size_t{0},
                            [](void* data) { delete static_cast<size_t*>(data); });
}

void scan_chunk(duckdb_function_info info, duckdb_data_chunk chunk) {
  const auto& columns = *static_cast<const Columns*>(duckdb_function_get_bind_data(info));
  size_t& next_row = *static_cast<size_t*>(duckdb_function_get_init_data(info));
  const size_t count = std::min<size_t>(duckdb_vector_size(), row_count(columns[0]) - next_row);
  for (size_t at = 0; at < columns.size(); ++at) {
    copy_to_vector(columns[at], next_row, count, duckdb_data_chunk_get_vector(chunk, at));
  }
  duckdb_data_chunk_set_size(chunk, count);
  next_row += count;
}

}  // namespace

size_t row_count(const ColumnRef& column) {
  return std::visit([](const auto* values) { return values->size(); }, column.values);
}

std::string sql_type(const ColumnRef& column) {
  return std::visit([](const auto* values) { return sql_type_of(*values); }, column.values);
}

OwnedType logical_type(const ColumnRef& column) {
  return std::visit([](const auto* values) { return logical_type_of(*values); }, column.values);
}

void copy_to_vector(const ColumnRef& column, size_t first, size_t count, duckdb_vector vector) {
  std::visit([&](const auto* values) { fill_vector(*values, first, count, vector); },
             column.values);
}

void append_vector(duckdb_vector vector, size_t count, const ColumnRef& column) {
  refuse_nulls(vector, count);
  std::visit([&](auto* values) { append_rows(vector, count, *values); }, column.values);
}

void TableFunctions::register_in(duckdb_connection connection) {
  const Owned<duckdb_table_function, duckdb_destroy_table_function> function(
      duckdb_create_table_function());
  const OwnedType number(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
  duckdb_table_function_set_name(function.handle, "offered");
  duckdb_table_function_add_parameter(function.handle, number.handle);
  duckdb_table_function_set_extra_info(function.handle, this, nullptr);
  duckdb_table_function_set_bind(function.handle, bind);
  duckdb_table_function_set_init(function.handle, start_scan);
  duckdb_table_function_set_function(function.handle, scan_chunk);
  duckdb_register_table_function(connection, function.handle);
}

size_t TableFunctions::offer(const Columns& columns) {
  const std::scoped_lock lock(mutex_);
  tables_.push_back(&columns);
  return tables_.size() - 1;
}

void TableFunctions::withdraw(size_t number) {
  const std::scoped_lock lock(mutex_);
  tables_[number] = nullptr;
}

void TableFunctions::bind(duckdb_bind_info info) {
  auto& self = *static_cast<TableFunctions*>(duckdb_bind_get_extra_info(info));
  const Owned<duckdb_value, duckdb_destroy_value> argument(duckdb_bind_get_parameter(info, 0));
  const size_t number = duckdb_get_int64(argument.handle);
  const std::scoped_lock lock(self.mutex_);
  if (number >= self.tables_.size() || self.tables_[number] == nullptr) {
    duckdb_bind_set_error(info, "no such table is offered");
    return;
  }
  const Columns& columns = *self.tables_[number];
  for (const ColumnRef& column : columns) {
    duckdb_bind_add_result_column(info, std::string(column.name).c_str(),
                                  logical_type(column).handle);
  }
  duckdb_bind_set_bind_data(info, new Columns(columns),
                            [](void* data) { delete static_cast<Columns*>(data); });
}

}  // namespace proflens
