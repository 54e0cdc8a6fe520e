#include <fmt/core.h>

#include <filesystem>

#include "fleet/scan.h"

namespace proflens {
namespace {

const std::string& text_in(const Cell& cell) { return std::get<std::string>(cell); }

class SparkTables {
 public:
  SparkTables(Database& database, const std::string& folder)
      : database_(database), folder_(folder), directory_(File::open(folder)) {}

  // Both tables begin with the columns that name a cell.
  Table rows_of(std::string_view table, std::string_view columns, const std::string& day) const {
    return query(
        fmt::format(
            "SELECT event, measure, unit, service, {} FROM {} WHERE day = $day ORDER BY ALL",
            columns, source(table)),
        {{"day", day}});
  }
  Table days() const {
    return query(fmt::format("SELECT DISTINCT day FROM {} ORDER BY day", source("daily_profiles")),
                 {});
  }

 private:
  // By its descriptor, since DuckDB reads wildcards and quotes in a path.
  std::string source(std::string_view table) const {
    if (!std::filesystem::exists(std::filesystem::path(folder_) / table / "_SUCCESS")) {
      throw Error::in_file(
          folder_, fmt::format("it has no finished table {}; the Spark job writes that", table));
    }
    return fmt::format("read_parquet('/proc/self/fd/{}/{}/*.parquet')", directory_.descriptor(),
                       table);
  }
  Table query(const std::string& statement, const SqlParameters& parameters) const {
    try {
      return database_.query(statement, parameters);
    } catch (const Error& error) {
      throw Error::in_file(folder_, error.what());
    }
  }

  Database& database_;
  std::string folder_;
  File directory_;
};

}  // namespace

CostHistory read_cost_history(Database& database, const std::string& folder,
                              Diagnostics& diagnostics) {
  const SparkTables tables(database, folder);
  CostHistoryBuilder builder({.service = std::string(service_label)});
  for (const auto& day_row : tables.days().rows) {
    const std::string& day = text_in(day_row[0]);
    const int64_t number = day_number(parse_period("day", day).first);
    const auto cell_of = [&](const std::vector<Cell>& row) {
      const CountedQuantity quantity =
          counted_quantity(text_in(row[0]), {text_in(row[1]), text_in(row[2])});
      return std::pair(&builder.cell(quantity.sample_type, {text_in(row[3]), day, number}),
                       quantity.factor);
    };
    for (const auto& row :
         tables.rows_of("daily_profiles", "total, scale, seconds, samples", day).rows) {
      const auto [cell, factor] = cell_of(row);
      cell->profiles.push_back(
          {factor * number_in(row[4]), number_in(row[5]), number_in(row[6]), number_in(row[7])});
    }
    for (const auto& row :
         tables.rows_of("daily_functions", "function, file, weight, squares, products", day).rows) {
      const auto [cell, factor] = cell_of(row);
      if (cell->profiles.empty())
        throw Error::in_file(folder, "its two daily tables are from different runs of the job");
      ShareSums& sums =
          cell->functions[builder.functions().find_or_add(text_in(row[4]), text_in(row[5]))];
      // Clones of one function are taken to vary apart, each about its own mean.
      const double weight = factor * number_in(row[6]);
      const double joint = 2 * sums.weight * weight / static_cast<double>(cell->profiles.size());
      sums = {sums.weight + weight, sums.squares + joint + (factor * factor * number_in(row[7])),
              sums.products + (factor * factor * number_in(row[8]))};
    }
  }
  return std::move(builder).finish(diagnostics);
}

}  // namespace proflens
