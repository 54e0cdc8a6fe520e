#include "fleet/offered_tables.h"

#include <algorithm>

#include "fleet/vectors.h"

namespace proflens {
namespace {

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

void OfferedTables::register_in(duckdb_connection connection) {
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

size_t OfferedTables::offer(const Columns& columns) {
  const std::scoped_lock lock(mutex_);
  tables_.push_back(&columns);
  return tables_.size() - 1;
}

void OfferedTables::withdraw(size_t number) {
  const std::scoped_lock lock(mutex_);
  tables_[number] = nullptr;
}

void OfferedTables::bind(duckdb_bind_info info) {
  auto& self = *static_cast<OfferedTables*>(duckdb_bind_get_extra_info(info));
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
