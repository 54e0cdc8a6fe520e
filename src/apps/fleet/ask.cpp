// The subcommands that show what a store holds.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "apps/fleet/subcommands.h"
#include "base/text.h"
#include "cli/shared_flags.h"
#include "fleet/listing.h"
#include "fleet/queries.h"
#include "fleet/sum.h"
#include "load/store/transfer.h"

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

int run_fleet_list(CommandLine& line, Console& console) {
  StoreQuery question;
  TableFormat format = TableFormat::text;
  add_question_flags(line, question);
  add_format_flag(line, format);
  line.parse();
  const ProfileFilter filter(question.selection);
  Store store(question.path, question.jobs);
  write_profile_list(console.out, store, filter, question.series, format);
  return exit_success;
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

int run_fleet_labels(CommandLine& line, Console& console) {
  std::string path;
  std::vector<std::string> keys;
  StoreSelection selection;
  TableFormat format = TableFormat::text;
  add_store_argument(line, path);
  line.positional("KEY", keys, "Only these labels");
  add_store_flags(line, selection);
  add_format_flag(line, format);
  line.parse();
  const ProfileFilter filter(selection);
  Store store(path, 1);
  write_table(console.out, label_table(store, filter, keys), format);
  return exit_success;
}

int run_fleet_send(CommandLine& line, Console& console) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // nobody else wants the answer
  Diagnostics messages;              // for proflens to show
  const auto send = [&](Profile profile) {
    send_profile(console.out, std::move(profile), messages);
  };
  try {
    line.parse();
    const auto [question, read_options, each] =
        receive_request(File::duplicate(STDIN_FILENO, "standard input"));
    const ProfileFilter filter(question.selection);
    Store store(question.path, question.jobs);
    if (each) {
      read_each_profile(store, filter, question.series, read_options, messages, send);
    } else {
      send(sum_profiles(store, filter, question.series, question.grouping, read_options, messages));
    }
  } catch (const std::runtime_error& error) {
    send_failure(console.out, error.what(), dynamic_cast<const UsageError*>(&error) != nullptr);
    return exit_bad_input;
  }
  send_end(console.out);
  return exit_success;
}

}  // namespace

const Command fleet_list{.name = "list",
                         .summary = "Show the profiles, with their ids, labels and weights",
                         .examples =
                             "# The profiles of one service\n"
                             "proflens fleet list STORE --where service=web\n",
                         .run = run_fleet_list};
const Command fleet_sql{.name = "sql",
                        .summary = "Run a query",
                        .examples =
                            "# The 20 functions with the most inclusive weight\n"
                            "proflens fleet sql STORE 'FROM inclusive_weights ORDER BY "
                            "inclusive_count DESC LIMIT 20'\n",
                        .run = run_fleet_sql};
const Command fleet_labels{.name = "labels",
                           .summary = "Show the labels and their values",
                           .examples =
                               "# What --where and --by can choose from\n"
                               "proflens fleet labels STORE\n",
                           .run = run_fleet_labels};
const Command fleet_send{"send", "Hand profiles, or their sum, to proflens", "", run_fleet_send};

}  // namespace proflens
