#pragma once

#include <duckdb.h>

#include <mutex>

#include "fleet/columns.h"

namespace proflens {

// The tables that SQL may scan as offered(NUMBER), straight from our memory.
class OfferedTables {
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
