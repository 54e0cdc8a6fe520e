#include "apps/proflens/compare/cover_inputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/parallel.h"
#include "io/delimited_table.h"
#include "model/cwp.h"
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

struct CoverLoad {
  ReadOptions read_options;
  KeyRules keys;
  bool with_calls = true;
  double min_share = 0;  // for a benchmark
};

FlatProfile load_for_cover(Loader& loader, const std::string& path, const CoverLoad& how,
                           Diagnostics& diagnostics) {
  AnyProfile data = loader.load(path, how.read_options);
  const auto* profile = std::get_if<Profile>(&data);
  if (profile == nullptr) {
    apply_key_rules(std::get<FlatProfile>(data), how.keys);
    return std::get<FlatProfile>(std::move(data));
  }
  if (profile->total(profile->sample_type) == 0) {
    throw Error::in_file(profile->metadata.file, "it has no weight to compare");
  }
  if (const auto sample_type = whole_sample_counts(*profile); sample_type && how.min_share > 0) {
    const Weight samples = profile->total(*sample_type);
    if (static_cast<double>(samples) * how.min_share < 1) {
      diagnostics.warn(fmt::format(
          "{} has only {} samples, so a single one covers a function; record for longer or raise "
          "--min-share",
          profile->metadata.file, samples));
    }
  }
  return KeyedFrames(*profile, how.keys, Granularity::function)
      .summarize(how.with_calls, loader.options().jobs);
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

FleetMatcher load_cover_fleet(const CoverInputs& inputs, MatchOptions options,
                              Diagnostics& diagnostics) {
  const auto load = [&](const std::string& path, bool with_calls) {
    Loader loader(options_for_fleet(path, inputs.load), diagnostics);
    const ReadOptions read_options{.addresses = false,
                                   .lines = !inputs.keys.ignore_files,
                                   .inlines = true,
                                   .function_bounds = false};
    return load_for_cover(loader, path, {read_options, inputs.keys, with_calls}, diagnostics);
  };
  FlatProfile fleet = load(inputs.fleet, inputs.pairs.empty());
  if (inputs.pairs.empty()) return {std::move(fleet), nullptr, std::move(options)};
  const FlatProfile pairs = load(inputs.pairs, true);
  return {std::move(fleet), &pairs, std::move(options)};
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
                .min_share = matcher.min_share()};
  how.keys.ignore_files = !has_files;

  const std::vector<BenchmarkFiles> files = pair_benchmark_files(inputs.benchmarks);
  LoadOptions options = inputs.load;
  options.selection = {};  // it chooses among the fleet's profiles
  Loader loader(options, diagnostics);
  std::vector<MatchedBenchmark> benchmarks(files.size());
  parallel_for(options.jobs, files.size(), [&](size_t at) {
    FlatProfile functions = load_for_cover(loader, files[at].functions, how, diagnostics);
    std::optional<FlatProfile> pairs;
    if (!files[at].pairs.empty()) {
      if (!matcher.has_calls()) {
        throw Error::in_file(files[at].pairs,
                             "the fleet has no pairs to compare with: give --pairs");
      }
      pairs = load_for_cover(loader, files[at].pairs, how, diagnostics);
    }
    benchmarks[at] = matcher.match(std::move(functions), pairs ? &*pairs : nullptr);
  });
  return benchmarks;
}

}  // namespace proflens
