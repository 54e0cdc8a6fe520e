#include "fleet/database.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "fleet/vectors.h"

namespace proflens {
namespace {

using OwnedResult = Owned<duckdb_result, duckdb_destroy_result>;
using OwnedText = std::unique_ptr<char, void (*)(void*)>;

struct Connection : Owned<duckdb_connection, duckdb_disconnect> {
  explicit Connection(duckdb_database database) {
    if (duckdb_connect(database, &handle) == DuckDBError) throw Error("cannot connect to DuckDB");
  }
};

void check_result(duckdb_state state, OwnedResult& result) {
  if (state == DuckDBError) throw Error(duckdb_result_error(&result.handle));
}

// The tables that SQL may scan as offered(NUMBER), straight from our memory.
class OfferedTables {
 public:
  size_t offer(const Columns& columns) {
    const std::scoped_lock lock(mutex_);
    tables_.push_back(&columns);
    return tables_.size() - 1;
  }
  void withdraw(size_t number) {
    const std::scoped_lock lock(mutex_);
    tables_[number] = nullptr;
  }
  void register_in(duckdb_connection connection) {
    const Owned<duckdb_table_function, duckdb_destroy_table_function> function(
        duckdb_create_table_function());
    const OwnedType number(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
    duckdb_table_function_set_name(function.handle, "offered");
    duckdb_table_function_add_parameter(function.handle, number.handle);
    duckdb_table_function_set_extra_info(function.handle, this, nullptr);
    duckdb_table_function_set_bind(function.handle, bind);
    duckdb_table_function_set_init(function.handle, start);
    duckdb_table_function_set_function(function.handle, scan);
    duckdb_register_table_function(connection, function.handle);
  }

 private:
  static void bind(duckdb_bind_info info) {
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
  static void start(duckdb_init_info info) {
    duckdb_init_set_init_data(info, new size_t{0},
                              [](void* data) { delete static_cast<size_t*>(data); });
  }
  static void scan(duckdb_function_info info, duckdb_data_chunk chunk) {
    const auto& columns = *static_cast<const Columns*>(duckdb_function_get_bind_data(info));
    size_t& next_row = *static_cast<size_t*>(duckdb_function_get_init_data(info));
    const size_t count = std::min<size_t>(duckdb_vector_size(), row_count(columns[0]) - next_row);
    for (size_t at = 0; at < columns.size(); ++at) {
      copy_to_vector(columns[at], next_row, count, duckdb_data_chunk_get_vector(chunk, at));
    }
    duckdb_data_chunk_set_size(chunk, count);
    next_row += count;
  }

  std::mutex mutex_;
  std::vector<const Columns*> tables_;
};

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

bool is_number_type(duckdb_type type) {
  return (type >= DUCKDB_TYPE_TINYINT && type <= DUCKDB_TYPE_DOUBLE) ||
         type == DUCKDB_TYPE_HUGEINT || type == DUCKDB_TYPE_UHUGEINT || type == DUCKDB_TYPE_DECIMAL;
}

// Whole numbers stay exact, whatever their type in SQL.
Cell number_cell(std::string text) {
  std::string_view digits = text;
  if (const size_t point = text.find('.');
      point != std::string::npos && text.find_first_not_of('0', point + 1) == std::string::npos) {
    digits = digits.substr(0, point);
  }
  if (const auto whole = parse_integer<int64_t>(digits)) return *whole;
  if (digits.find_first_of(".e") == std::string_view::npos) return std::string(digits);
  if (const auto number = parse_decimal(text)) return *number;
  return text;
}

Table table_of(duckdb_result& types, duckdb_result& values) {
  Table table;
  table.rows.resize(duckdb_row_count(&values));
  for (idx_t column = 0; column < duckdb_column_count(&types); ++column) {
    const char* name = duckdb_column_name(&types, column);
    table.columns.push_back({name, name});
    const bool is_number = is_number_type(duckdb_column_type(&types, column));
    for (idx_t row = 0; row < table.rows.size(); ++row) {
      const OwnedText text(duckdb_value_varchar(&values, column, row), duckdb_free);
      Cell& cell = table.rows[row].emplace_back();
      if (text) cell = is_number ? number_cell(text.get()) : std::string(text.get());
    }
  }
  return table;
}

}  // namespace

struct Database::Engine {
  OfferedTables offered;
  Owned<duckdb_database, duckdb_close> database;
};

Database::Database() : engine_(std::make_unique<Engine>()) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.handle);
  const auto spill = std::filesystem::temp_directory_path() / fmt::format("proflens-{}", getpid());
  duckdb_set_config(config.handle, "threads", "1");
  duckdb_set_config(config.handle, "temp_directory", spill.c_str());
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
