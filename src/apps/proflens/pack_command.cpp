#include <fmt/core.h>

#include <set>

#include "apps/proflens/source_flags.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "cli/shared_flags.h"
#include "debug_files/search_paths.h"
#include "load/bundle_contents.h"
#include "views/annotate/annotation.h"

namespace proflens {
namespace {

// The files that `annotate` would show.
void pack_sources(const Profile& profile, BinaryStore& binaries, const SourcePaths& paths,
                  BundleWriter& bundle) {
  std::set<std::string> packed;
  for (const FunctionSamples& samples : samples_by_function(profile)) {
    const Module& module = profile.modules[profile.functions[samples.function].module];
    for (const AnnotatedLine& line :
         annotate(profile, samples, binaries, {.sources = paths}).lines) {
      if (!line.text || !packed.insert(line.file).second) continue;
      if (auto source = binaries.debug_files().source(line.file, module.build_id, paths)) {
        bundle.add_copy(packed_source_key(line.file), line.file, std::move(source->text));
      }
    }
  }
}

int run_pack(CommandLine& line, Console& console) {
  std::string input;
  std::string output;
  bool with_source = false;
  SourcePaths sources;
  LoadOptions load_options;
  add_input_flags(line, input);
  line.option("-o,--output", "FILE", output,
              "The bundle: .tar, .tar.gz or .tar.zst; - for standard output");
  line.flag("--with-source", with_source, "Also pack the source files of the sampled functions");
  add_source_flags(line, sources);
  add_reading_flags(line, load_options);
  line.parse();
  if (output.empty()) throw UsageError("name the bundle with -o FILE");
  refuse_to_replace({input}, output);
  if (!with_source && (!sources.remaps.empty() || !sources.folders.empty())) {
    throw UsageError("--remap-source and --source-dir need --with-source");
  }
  const BundleCompression compression = compression_for_name(output);
  Output out = Output::open(output);
  if (out.is_terminal()) throw UsageError("a bundle is not for a terminal; give -o FILE");

  BinaryStore binaries(load_options.paths, console.diagnostics);
  BundleWriter bundle;
  const Profile profile = pack_profile(input, load_options, binaries, bundle, console.diagnostics);
  if (with_source) pack_sources(profile, binaries, sources, bundle);
  bundle.write(out, compression);
  out.commit();
  if (output != "-") {
    console.out.print("{}: {} files, {:.1f} MB when unpacked\n", printable(output),
                      bundle.file_count(), static_cast<double>(bundle.content_bytes()) / 1e6);
  }
  return exit_success;
}

}  // namespace

extern const Command pack_command{
    .name = "pack",
    .summary = "A recording with the binaries it needs, for another machine",
    .examples =
        "# On the machine that recorded\n"
        "proflens pack perf.data -o profile.tar.zst\n"
        "# Then on any other\n"
        "proflens top profile.tar.zst\n",
    .run = run_pack};

}  // namespace proflens
