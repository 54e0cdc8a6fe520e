// Moves columns into and out of DuckDB's vectors.
#pragma once

#include <duckdb.h>

#include <memory>
#include <mutex>
#include <string>

#include "fleet/parquet/columns.h"

namespace proflens {

// Owns an object of DuckDB's C API.
template <class Handle, void (*Destroy)(Handle*)>
struct Owned {
  Owned() = default;
  explicit Owned(Handle owned) : handle(owned) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Destroy(&handle); }

  Handle handle{};
};

using OwnedType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;
using OwnedText = std::unique_ptr<char, void (*)(void*)>;

size_t row_count(const ColumnRef& column);
std::string sql_type(const ColumnRef& column);
OwnedType logical_type(const ColumnRef& column);

void copy_to_vector(const ColumnRef& column, size_t first, size_t count, duckdb_vector vector);
// The vector must have the column's type.
void append_vector(duckdb_vector vector, size_t count, const ColumnRef& column);

// The tables that SQL may scan as offered(NUMBER), straight from our memory.
class TableFunctions {
 public:
  void register_in(duckdb_connection connection);
  size_t offer(const Columns& columns);
  void withdraw(size_t number);

 private:
  static void bind(duckdb_bind_info info);

  std::mutex mutex_;
  std::vector<const Columns*> tables_;
};

}  // namespace proflens
