#include "fleet/parquet/database.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "fleet/parquet/vectors.h"
#include "io/scratch_folder.h"

namespace proflens {
namespace {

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

// Older ones read the SQL of the views otherwise, or not at all.
constexpr std::pair oldest_duckdb{1, 5};

void require_duckdb_version() {
  const std::string_view version = duckdb_library_version();  // as in "v1.5.6"
  const std::vector<std::string_view> parts = split(version.substr(1), '.');
  const auto number = [&](size_t at) {
    return at < parts.size() ? parse_integer<int>(parts[at]).value_or(0) : 0;
  };
  if (std::pair(number(0), number(1)) >= oldest_duckdb) return;
  throw Error(
      fmt::format("fleet stores need DuckDB {}.{} or later, and this is {}: run `make fleet`",
                  oldest_duckdb.first, oldest_duckdb.second, version));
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

// Nothing if the text does not parse.
std::optional<size_t> count_statements(const Connection& connection, const std::string& text) {
  Owned<duckdb_extracted_statements, duckdb_destroy_extracted> statements;
  const size_t count =
      duckdb_extract_statements(connection.handle, text.c_str(), &statements.handle);
  if (duckdb_extract_statements_error(statements.handle) != nullptr) return std::nullopt;
  return count;
}

// Cuts at the semicolon that ends the statement. Only the parser can tell it from one in a string
// or a comment.
std::string without_terminator(const Connection& connection, const std::string& statement) {
  for (size_t at = 0; (at = statement.find(';', at)) != std::string::npos; ++at) {
    if (count_statements(connection, statement.substr(0, at)) == 1U &&
        count_statements(connection, statement.substr(at)) == 0U) {
      return statement.substr(0, at);
    }
  }
  return statement;
}

}  // namespace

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

double number_in(const Cell& cell) {
  if (const auto* whole = std::get_if<int64_t>(&cell)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  if (const auto number = parse_decimal(cell_text(cell))) return *number;
  throw Error(fmt::format("'{}' is not a number", cell_text(cell)));
}

struct Database::Engine {
  TableFunctions offered;
  std::optional<ScratchFolder> spill;  // for what does not fit in memory
  Owned<duckdb_database, duckdb_close> database;
};

Database::Database() : engine_(std::make_unique<Engine>()) {
  require_duckdb_version();
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.handle);
  duckdb_set_config(config.handle, "threads", "1");
  duckdb_set_config(config.handle, "temp_directory", "");
  // Most files are read once, and keeping them only costs memory.
  duckdb_set_config(config.handle, "enable_external_file_cache", "false");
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

void Database::prepare_for_large_queries(unsigned threads) {
  const std::string& folder = engine_->spill.emplace().path();
  run(fmt::format("SET threads = {}; SET temp_directory = '{}'", threads,
                  boost::replace_all_copy(folder, "'", "''")));
}

void Database::spill_early(unsigned threads) {
  constexpr unsigned shared_megabytes = 1400;
  constexpr unsigned megabytes_per_thread = 100;
  run(fmt::format("SET memory_limit = '{}MB'",
                  shared_megabytes + (threads * megabytes_per_thread)));
}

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
  const std::string bare = without_terminator(connection, statement);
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
