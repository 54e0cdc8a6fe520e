#pragma once

#include <duckdb.h>

#include <map>
#include <memory>
#include <string>

#include "fleet/parquet/columns.h"
#include "render/table.h"

namespace proflens {

// Names and types come from `types`; `values` has the rows, as those types or as text.
Table table_of(duckdb_result& types, duckdb_result& values);

// Of a cell in a numeric column, which is text if it is a whole number beyond 64 bits.
double number_in(const Cell& cell);

// The text for each $name in a statement.
using SqlParameters = std::map<std::string, std::string>;

// An embedded DuckDB that keeps nothing and loads no extension. Threads may use it at once.
class Database {
 public:
  // With no threads of its own, since a caller that waits for one spins. Refuses a DuckDB that is
  // too old.
  Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // Gives it threads, and a private folder in TMPDIR for what does not fit in memory.
  void prepare_for_large_queries(unsigned threads);
  // By itself it spills only once it has four fifths of the machine's memory.
  void spill_early(unsigned threads);

  // Any number of statements.
  void run(const std::string& script);
  // One statement, which may come from the user.
  Table query(const std::string& statement, const SqlParameters& parameters = {});

  // Appends the columns of these names in `source`, which is what follows FROM.
  void read(const std::string& source, const Columns& columns);
  // Runs a statement in which {} stands for a table of the columns.
  void write(const std::string& statement, const Columns& columns);

 private:
  struct Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace proflens
