#include <fmt/core.h>

#include <algorithm>

#include "apps/proflens/convert/compiler_input.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "load/load_many.h"
#include "load/timed_input.h"
#include "query/merge/merge.h"
#include "query/thread_split.h"
#include "write/export_formats.h"

namespace proflens {
namespace {

struct ConvertOptions {
  std::vector<std::string> inputs;
  std::string output;
  bool append = false;
  const ExportFormat* target = nullptr;
  ThreadSplit split = ThreadSplit::none;
  LoadOptions load;
};

void add_convert_flags(CommandLine& line, ConvertOptions& options) {
  std::vector<std::pair<std::string, const ExportFormat*>> targets;
  targets.reserve(export_formats().size());
  for (const ExportFormat& target : export_formats()) targets.emplace_back(target.name, &target);
  add_many_input_flags(line, options.inputs);
  line.choice("--to", options.target, targets, "The format to write");
  line.option("-o,--output", "FILE", options.output, "Where to write (default: standard output)");
  line.flag("--append", options.append, "Add to the pprof file that -o names, if it exists");
  const auto choose_split = [&options](const std::string& name) {
    options.split = thread_split_named(required_text(name)).value_or(ThreadSplit::none);
    if (options.split == ThreadSplit::none) options.load.filters.split = name;
  };
  line.option("--split", "comm|pid|tid|LABEL", choose_split,
              "Keep threads apart, by labels in pprof and else by a root frame; or the values of a "
              "label or a tracepoint's field");
  add_load_flags(line, options.load);
  line.after_parse([&options] {
    const bool is_split = options.split != ThreadSplit::none || !options.load.filters.split.empty();
    if (options.target == nullptr)
      throw UsageError("--to is required: it names the format to write");
    if (options.target->has_times && (options.inputs.size() > 1 || is_split)) {
      throw UsageError(fmt::format(
          "--to {} keeps each thread on one time axis, so it takes one input and no --split",
          options.target->name));
    }
    if (options.target->is_otlp && is_split) {
      throw UsageError("--to otlp keeps threads apart by itself, so it takes no --split");
    }
    if (options.target->write_for_compiler != nullptr && (is_split || options.load.wall)) {
      throw UsageError(
          fmt::format("--to {} counts how often code ran, so it takes no --split or --wall",
                      options.target->name));
    }
    if (options.append &&
        (!options.target->is_pprof || options.output.empty() || options.output == "-")) {
      throw UsageError("--append needs --to pprof and -o FILE");
    }
  });
}

void write_converted(Output& out, const Profile& profile, const ConvertOptions& options) {
  const ExportFormat& target = *options.target;
  if (target.write_profile != nullptr) {
    target.write_profile(out, profile, options.load.jobs);
  } else {
    target.write_flat_profile(out, target.reduce(profile));
  }
}

void write_converted(Output& out, const FlatProfile& listing, const ConvertOptions& options) {
  const ExportFormat& target = *options.target;
  if (target.write_flat_profile == nullptr || options.split != ThreadSplit::none) {
    throw Error::in_file(
        listing.file,
        fmt::format("{} needs samples, and {} input has only totals for each function",
                    target.write_flat_profile == nullptr ? target.name : "--split",
                    listing.format));
  }
  target.write_flat_profile(out, listing);
}

// The file keeps all that it has: the flags that select and filter are for the new inputs.
Profile appended_to(const std::string& path, const Profile& added, const ReadOptions& read_options,
                    Diagnostics& diagnostics) {
  Loader loader({.input_format = "pprof"}, diagnostics);
  const Profile earlier = loader.load_profile(path, read_options).data;
  ProfileMerger merger;
  merger.add(earlier);
  merger.add(added);
  Profile sum = std::move(merger).finish();
  for (const SampleType& sample_type : earlier.sample_types) {
    if (std::ranges::count(sum.sample_types, sample_type.name, &SampleType::name) > 0) continue;
    throw Error::in_file(path, fmt::format("it would lose its {}, which the new input does not "
                                           "have in like units",
                                           sample_type.name));
  }
  return sum;
}

int run_convert(CommandLine& line, Console& console) {
  ConvertOptions options;
  add_convert_flags(line, options);
  line.parse();
  const ExportFormat& target = *options.target;
  try {
    refuse_to_replace(options.inputs, options.output);
  } catch (const UsageError& error) {
    if (!target.is_pprof) throw;
    throw UsageError(
        fmt::format("{}, or add to it with --append and name only the new inputs", error.what()));
  }
  Output out = options.append ? Output::open_update(options.output) : Output::open(options.output);
  if ((target.is_pprof || target.is_otlp) && out.is_terminal()) {
    throw UsageError(fmt::format("{} is binary: give -o FILE", target.name));
  }

  const ReadOptions read_options{
      .threads = options.split != ThreadSplit::none || target.is_otlp,
      .cpus = target.is_otlp,
      .labels = target.is_pprof || target.is_otlp,
      .samples = target.is_otlp && options.inputs.size() == 1 && !is_store(options.inputs.front()),
      .addresses = target.has_line_numbers,
      .lines = target.has_files,
      .inlines = target.has_files};
  Loader loader(options.load, console.diagnostics);
  if (target.write_for_compiler != nullptr) {
    convert_for_compiler(out, options.inputs, loader, target.write_for_compiler);
    out.commit();
    return exit_success;
  }
  AnyProfile sum = target.has_times
                       ? load_timed_profile(options.inputs.front(), options.load, read_options,
                                            console.diagnostics)
                       : load_merged(loader, options.inputs, read_options, console.diagnostics);
  if (auto* profile = std::get_if<Profile>(&sum)) {
    if (!profile->metadata.has_times) profile->samples.clear();
    if (profile->rows.empty() && !options.append && is_regular_file(options.output)) {
      throw Error::in_file(options.output, "not replaced, since no sample is left to write");
    }
    if (options.split != ThreadSplit::none) {
      (target.is_pprof ? split_by_labels : split_by_root_frames)(*profile, options.split);
    }
    if (options.append && is_regular_file(options.output)) {
      *profile = appended_to(options.output, *profile, read_options, console.diagnostics);
    }
  }
  std::visit([&](const auto& data) { write_converted(out, data, options); }, sum);
  out.commit();
  return exit_success;
}

}  // namespace

extern const Command convert_command{
    .name = "convert",
    .summary = "Merge profiles and write them in another format",
    .examples =
        "# Add up two recordings, for pprof\n"
        "proflens convert a.data b.data --to pprof -o both.pb.gz\n"
        "# Folded stacks, with a root for each thread name\n"
        "proflens convert perf.data --to folded --split comm\n"
        "# For the Firefox Profiler\n"
        "proflens convert perf.data --to firefox -o profile.json\n",
    .run = run_convert};

}  // namespace proflens
