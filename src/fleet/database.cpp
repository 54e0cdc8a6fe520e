#include "fleet/database.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/abrupt_end.h"
#include "base/error.h"
#include "fleet/offered_tables.h"
#include "fleet/result_table.h"
#include "fleet/vectors.h"

namespace proflens {
namespace {

// Where DuckDB puts what does not fit in memory. It makes the folder when it must, and deletes it
// when it is closed.
std::string spill_folder() {
  std::string path =
      std::filesystem::temp_directory_path() / ("proflens-" + std::to_string(getpid()));
  remove_on_signal(path);
  return path;
}

using OwnedResult = Owned<duckdb_result, duckdb_destroy_result>;

struct Connection : Owned<duckdb_connection, duckdb_disconnect> {
  explicit Connection(duckdb_database database) {
    if (duckdb_connect(database, &handle) == DuckDBError) throw Error("cannot connect to DuckDB");
  }
};

void check_result(duckdb_state state, OwnedResult& result) {
  if (state == DuckDBError) throw Error(duckdb_result_error(&result.handle));
}

struct Statement : Owned<duckdb_prepared_statement, duckdb_destroy_prepare> {
  Statement(const Connection& connection, const std::string& text) {
    if (duckdb_prepare(connection.handle, text.c_str(), &handle) == DuckDBError) {
      throw Error(duckdb_prepare_error(handle));
    }
  }

  void execute(const SqlParameters& parameters, OwnedResult& result) {
    for (const auto& [name, value] : parameters) {
      idx_t index = 0;
      if (duckdb_bind_parameter_index(handle, &index, name.c_str()) == DuckDBError) {
        throw UsageError(fmt::format("the query has no parameter ${}", name));
      }
      const std::string text = as_utf8(value);
      duckdb_bind_varchar_length(handle, index, text.data(), text.size());
    }
    check_result(duckdb_execute_prepared(handle, &result.handle), result);
  }
};

}  // namespace

struct Database::Engine {
  OfferedTables offered;
  Owned<duckdb_database, duckdb_close> database;
};

Database::Database() : engine_(std::make_unique<Engine>()) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.handle);
  duckdb_set_config(config.handle, "threads", "1");
  duckdb_set_config(config.handle, "temp_directory", spill_folder().c_str());
  duckdb_set_config(config.handle, "autoinstall_known_extensions", "false");
  duckdb_set_config(config.handle, "autoload_known_extensions", "false");
  char* failure = nullptr;
  if (duckdb_open_ext(nullptr, &engine_->database.handle, config.handle, &failure) == DuckDBError) {
    const OwnedText message(failure, duckdb_free);
    throw Error(fmt::format("cannot start DuckDB: {}", message.get()));
  }
  engine_->offered.register_in(Connection(engine_->database.handle).handle);
}

Database::~Database() = default;

void Database::run(const std::string& script) {
  const Connection connection(engine_->database.handle);
  OwnedResult result;
  check_result(duckdb_query(connection.handle, script.c_str(), &result.handle), result);
}

Table Database::query(const std::string& statement, const SqlParameters& parameters) {
  const Connection connection(engine_->database.handle);
  const duckdb_statement_type kind =
      duckdb_prepared_statement_type(Statement(connection, statement).handle);
  if (kind == DUCKDB_STATEMENT_TYPE_LOAD || kind == DUCKDB_STATEMENT_TYPE_EXTENSION) {
    throw UsageError("extensions of DuckDB are neither downloaded nor loaded");
  }
  if (kind != DUCKDB_STATEMENT_TYPE_SELECT) {
    OwnedResult result;
    Statement(connection, statement).execute(parameters, result);
    return table_of(result.handle, result.handle);
  }
  // The C API cannot print lists, maps and the like, but SQL can.
  const std::string bare = statement.substr(0, statement.find_last_not_of("; \t\r\n") + 1);
  OwnedResult types;
  OwnedResult values;
  Statement(connection, "FROM (" + bare + "\n) LIMIT 0").execute(parameters, types);
  Statement(connection, "SELECT COLUMNS(*)::VARCHAR FROM (" + bare + "\n)")
      .execute(parameters, values);
  return table_of(types.handle, values.handle);
}

void Database::read(const std::string& source, const Columns& columns) {
  std::string list;
  for (const ColumnRef& column : columns) {
    list += fmt::format("{}\"{}\"::{}", list.empty() ? "" : ", ", column.name, sql_type(column));
  }
  const Connection connection(engine_->database.handle);
  const Statement select(connection, fmt::format("SELECT {} FROM {}", list, source));
  OwnedResult result;
  check_result(duckdb_execute_prepared_streaming(select.handle, &result.handle), result);
  while (duckdb_data_chunk next = duckdb_stream_fetch_chunk(result.handle)) {
    const Owned<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(next);
    for (size_t at = 0; at < columns.size(); ++at) {
      append_vector(duckdb_data_chunk_get_vector(chunk.handle, at),
                    duckdb_data_chunk_get_size(chunk.handle), columns[at]);
    }
  }
  if (const char* failure = duckdb_result_error(&result.handle)) throw Error(failure);
}

void Database::write(const std::string& statement, const Columns& columns) {
  const size_t number = engine_->offered.offer(columns);
  const auto withdraw = [&](const Columns*) { engine_->offered.withdraw(number); };
  const std::unique_ptr<const Columns, decltype(withdraw)> offer(&columns, withdraw);
  run(fmt::format(fmt::runtime(statement), fmt::format("offered({})", number)));
}

}  // namespace proflens
