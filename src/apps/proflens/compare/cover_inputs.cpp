#include "apps/proflens/compare/cover_inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "apps/proflens/compare/match_flags.h"
#include "exec/parallel.h"
#include "io/delimited_table.h"
#include "load/store/store_input.h"
#include "model/cwp.h"
#include "views/costs/label_values.h"
#include "views/cover/moved_folders.h"
#include "views/match/compared_summary.h"

namespace proflens {
namespace {

bool has_table_column(const std::string& path, std::string_view column) {
  // Looking into a pipe would use it up.
  if (!is_regular_file(path)) return false;
  Input input = Input::open(path);
  return peek_table_header(input, column).has_value();
}

// A CWP table has no events or choice of format, so those flags are for the other inputs.
LoadOptions options_for_fleet(const std::string& path, LoadOptions options) {
  if (!has_table_column(path, cwp::count_column)) return options;
  options.event.clear();
  options.sample_index.clear();
  options.input_format.clear();
  return options;
}

AnyProfile load_without_idle_time(Loader& loader, const std::string& path,
                                  const ReadOptions& read_options) {
  AnyProfile data = loader.load(path, read_options);
  leave_out_idle_time(data, loader.options(), loader.diagnostics());
  return data;
}

struct CoverLoad {
  ReadOptions read_options;
  KeyRules keys;
  bool with_calls = true;
  double min_share = 0;  // for a benchmark
  unsigned jobs = 1;
};

FlatProfile summarize_for_cover(const Profile& profile, const CoverLoad& how,
                                Diagnostics& diagnostics) {
  if (profile.total(profile.sample_type) == 0) {
    throw Error::in_file(profile.metadata.file, "it has no weight to compare");
  }
  if (const auto sample_type = whole_sample_counts(profile); sample_type && how.min_share > 0) {
    const Weight samples = profile.total(*sample_type);
    if (static_cast<double>(samples) * how.min_share < 1) {
      diagnostics.warn(fmt::format(
          "{} has only {} samples, so a single one covers a function; record for longer or raise "
          "--min-share",
          profile.metadata.file, samples));
    }
  }
  return KeyedFrames(profile, how.keys, Granularity::function).summarize(how.with_calls, how.jobs);
}

FlatProfile reduce_for_cover(AnyProfile data, const CoverLoad& how, Diagnostics& diagnostics) {
  if (const auto* profile = std::get_if<Profile>(&data))
    return summarize_for_cover(*profile, how, diagnostics);
  apply_key_rules(std::get<FlatProfile>(data), how.keys);
  return std::get<FlatProfile>(std::move(data));
}

// None if no sample has the label.
std::vector<FleetSlice> slices_of(Profile& profile, const std::string& label, const CoverLoad& how,
                                  Diagnostics& diagnostics) {
  const std::vector<LabelValue> values = label_values(profile, label);
  std::vector<FleetSlice> slices;
  if (values.size() == 1 && values[0].value.empty()) return slices;
  for (const LabelValue& value : values) {
    with_rows_of(profile, value, [&](const Profile& part) {
      slices.push_back({value.value.empty() ? "(none)" : value.value,
                        summarize_for_cover(part, how, diagnostics)});
    });
  }
  return slices;
}

std::vector<FlatProfile> load_stored_benchmarks(const std::string& store, LoadOptions options,
                                                const CoverLoad& how, Diagnostics& diagnostics) {
  ReadOptions read_options = how.read_options;
  read_options.addresses = false;
  options.grouping = {.by = std::string(benchmark_label), .is_optional = true};
  Loader loader(options, diagnostics);
  auto sum = std::get<Profile>(load_without_idle_time(loader, store, read_options));
  std::vector<FlatProfile> benchmarks;
  for (FleetSlice& slice : slices_of(sum, options.grouping.by, how, diagnostics)) {
    benchmarks.emplace_back(std::move(slice.functions)).file = slice.value;
  }
  if (!benchmarks.empty()) return benchmarks;
  for_each_stored_profile(loader, store, read_options, [&](AnyProfile data) {
    leave_out_idle_time(data, options, diagnostics);
    benchmarks.push_back(reduce_for_cover(std::move(data), how, diagnostics));
  });
  return benchmarks;
}

MatchedBenchmark match_benchmark(const FleetMatcher& matcher, FlatProfile functions,
                                 std::optional<FlatProfile> pairs, Diagnostics& diagnostics) {
  const FolderMoves moves = find_moved_folders(functions, matcher.fleet());
  for (const auto& [from, to] : moves) {
    diagnostics.note(fmt::format("matched the benchmarks' files in '{}' with the fleet's in '{}'",
                                 printable(from), printable(to)));
  }
  move_folders(moves, matcher.fleet(), functions);
  if (pairs) move_folders(moves, matcher.fleet(), *pairs);
  return matcher.match(std::move(functions), pairs ? &*pairs : nullptr);
}

struct BenchmarkFiles {
  std::string functions;
  std::string pairs;
};

std::vector<BenchmarkFiles> pair_benchmark_files(const std::vector<std::string>& paths) {
  std::vector<BenchmarkFiles> files;
  for (const std::string& path : paths) {
    if (!files.empty() && files.back().pairs.empty() && has_table_column(path, cwp::pair_column)) {
      files.back().pairs = path;
    } else {
      files.push_back({path});
    }
  }
  return files;
}

}  // namespace

FleetMatcher load_cover_fleet(const CoverInputs& inputs, MatchOptions options, FleetDetail& detail,
                              Diagnostics& diagnostics) {
  CoverLoad how{.read_options = {.addresses = false,
                                 .lines = !inputs.keys.ignore_files,
                                 .inlines = true,
                                 .function_bounds = false},
                .keys = inputs.keys,
                .with_calls = false,
                .jobs = inputs.load.jobs};
  LoadOptions load = options_for_fleet(inputs.fleet, inputs.load);
  detail.label = inputs.by.empty() && is_store(inputs.fleet) ? service_label : inputs.by;
  load.grouping = {.by = detail.label, .is_optional = inputs.by.empty()};
  AnyProfile data = Loader(load, diagnostics)
                        .load(inputs.fleet, read_options_by_label(how.read_options, inputs.by,
                                                                  is_store(inputs.fleet)));
  leave_out_idle_time(data, load, diagnostics);
  if (auto* profile = std::get_if<Profile>(&data); profile != nullptr && !detail.label.empty()) {
    detail.slices = slices_of(*profile, detail.label, how, diagnostics);
  }
  if (!inputs.by.empty() && detail.slices.empty()) {
    throw Error::in_file(inputs.fleet,
                         fmt::format("--by: no sample has the label '{}'", inputs.by));
  }
  how.with_calls = inputs.pairs.empty();
  FlatProfile fleet = reduce_for_cover(std::move(data), how, diagnostics);
  how.with_calls = true;
  if (!inputs.pairs.empty()) {
    Loader loader(options_for_fleet(inputs.pairs, inputs.load), diagnostics);
    detail.pairs = reduce_for_cover(loader.load(inputs.pairs, how.read_options), how, diagnostics);
  }
  return {std::move(fleet), detail.pairs ? &*detail.pairs : nullptr, std::move(options)};
}

std::vector<MatchedBenchmark> load_cover_benchmarks(const CoverInputs& inputs,
                                                    const FleetMatcher& matcher,
                                                    Diagnostics& diagnostics) {
  // A fleet without source files was named without debug information, so it has no inlined calls.
  const bool has_files = matcher.fleet().has_files();
  CoverLoad how{.read_options = {.lines = has_files,
                                 .inlines = has_files || inputs.keys.ignore_files,
                                 .function_bounds = false},
                .keys = inputs.keys,
                .with_calls = matcher.has_calls(),
                .min_share = matcher.min_share(),
                .jobs = inputs.load.jobs};
  how.keys.ignore_files = !has_files;

  const std::vector<BenchmarkFiles> files = pair_benchmark_files(inputs.benchmarks);
  LoadOptions options = inputs.load;
  options.selection = {};  // it chooses among the fleet's profiles
  Loader loader(options, diagnostics);
  const auto load = [&](const std::string& path) {
    return reduce_for_cover(load_without_idle_time(loader, path, how.read_options), how,
                            diagnostics);
  };
  std::vector<std::vector<MatchedBenchmark>> of_files(files.size());
  diagnostics.show_after([&] {
    parallel_for(options.jobs, files.size(), [&](size_t at) {
      const auto& [path, pairs_path] = files[at];
      if (is_store(path) && pairs_path.empty()) {
        for (FlatProfile& functions : load_stored_benchmarks(path, options, how, diagnostics)) {
          of_files[at].push_back(
              match_benchmark(matcher, std::move(functions), std::nullopt, diagnostics));
        }
        return;
      }
      FlatProfile functions = load(path);
      if (!pairs_path.empty() && !matcher.has_calls()) {
        throw Error::in_file(pairs_path, "the fleet has no pairs to compare with: give --pairs");
      }
      of_files[at].push_back(match_benchmark(
          matcher, std::move(functions),
          pairs_path.empty() ? std::nullopt : std::optional(load(pairs_path)), diagnostics));
    });
  });
  std::vector<MatchedBenchmark> benchmarks;
  for (auto& of_file : of_files) std::ranges::move(of_file, std::back_inserter(benchmarks));
  return benchmarks;
}

}  // namespace proflens
