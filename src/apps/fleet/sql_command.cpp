#include <fmt/core.h>

#include "apps/fleet/store_flags.h"
#include "apps/fleet/subcommands.h"
#include "base/text.h"
#include "cli/shared_flags.h"
#include "fleet/queries.h"
#include "io/input.h"

namespace proflens {
namespace {

Table run_with_views(const StoreQuery& question, const std::string& query,
                     const SqlParameters& parameters, bool spills_early) {
  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  const StoreLock lock = store.lock_for_reading();
  create_views(store, require_profiles(store, filter), question.series);
  if (spills_early) store.database().spill_early(store.jobs());
  try {
    return store.database().query(query, parameters);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error(store.with_real_path(error.what()));
  }
}

// Not all work can spill, and TMPDIR may be small. DuckDB 2.0 also fails an assertion in some joins
// that spill, after which its database cannot be used.
Table answer_with_views(const StoreQuery& question, const std::string& query,
                        const SqlParameters& parameters) {
  try {
    return run_with_views(question, query, parameters, true);
  } catch (const Error& error) {
    if (!contains(error.what(), "Out of Memory") && !contains(error.what(), "INTERNAL Error"))
      throw;
  }
  return run_with_views(question, query, parameters, false);
}

// Text tables round, and the answer to a query should be exact.
void spell_out_fractions(Table& table) {
  for (auto& row : table.rows) {
    for (Cell& cell : row) {
      if (const auto* real = std::get_if<double>(&cell)) cell = fmt::format("{}", *real);
    }
  }
}

int run_fleet_sql(CommandLine& line, Console& console) {
  StoreQuery question;
  std::string query;
  SqlParameters parameters;
  TableFormat format = TableFormat::text;
  add_question_flags(line, question);
  line.positional("QUERY", query,
                  "One statement of DuckDB's SQL, or - to read it. The views are self_weights, "
                  "inclusive_weights, call_pairs, profiles, samples and more: SHOW TABLES");
  const auto add_parameter = [&](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw UsageError("'" + text + "' is not NAME=VALUE");
    const std::string name = text.substr(0, equals);
    // SQL's names are the same in any case.
    const auto is_same = [&](const auto& known) {
      return lower_case(known.first) == lower_case(name);
    };
    if (std::ranges::any_of(parameters, is_same)) throw UsageError("'" + name + "' is given twice");
    parameters[name] = text.substr(equals + 1);
  };
  line.repeatable("--param", "NAME=VALUE", add_parameter,
                  "The text for $NAME in QUERY; may repeat");
  add_format_flag(line, format);
  line.parse();
  if (query == "-") query = without_byte_order_mark(Input::open("-").read_all());
  if (trim(query).empty()) throw UsageError("give a query, such as 'FROM self_weights LIMIT 10'");
  Table answer = answer_with_views(question, query, parameters);
  if (format == TableFormat::text) spell_out_fractions(answer);
  write_table(console.out, answer, format);
  return exit_success;
}

}  // namespace

const Command fleet_sql{.name = "sql",
                        .summary = "Run a query",
                        .examples =
                            "# The 20 functions with the most inclusive weight\n"
                            "proflens fleet sql STORE 'FROM inclusive_weights ORDER BY "
                            "inclusive_count DESC LIMIT 20'\n",
                        .run = run_fleet_sql};

}  // namespace proflens
