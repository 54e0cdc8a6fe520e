#include "load/timed_input.h"

#include <fmt/core.h>

#include "perf_data/recording.h"
#include "read/perf/inspect.h"
#include "read/perf/switch_log.h"

namespace proflens {
namespace {

bool has_waits(const InputSource& source, const LoadOptions& options) {
  Diagnostics repeated_later;
  OpenedInput opened(source.open(), options.input_format,
                     BinaryStore(options.paths, repeated_later));
  return is_perf_recording(opened.input()) &&
         records_every_switch(*inspect_recording(opened.input(), false, repeated_later));
}

}  // namespace

Profile load_timed_profile(const InputSource& input, LoadOptions options, ReadOptions read_options,
                           Diagnostics& diagnostics) {
  const std::string& path = input.path();
  const InputSource source = is_store(path) ? input : input.repeatable();
  if (!options.wall && options.event.empty() && options.sample_index.empty() && !is_store(path))
    options.wall = has_waits(source, options);
  read_options.samples = read_options.threads = true;
  Profile profile = Loader(std::move(options), diagnostics).load_profile(source, read_options).data;
  if (!profile.metadata.has_times) {
    throw Error::in_file(profile.metadata.file,
                         fmt::format("this {} input does not say when its samples were taken",
                                     profile.metadata.format));
  }
  return profile;
}

}  // namespace proflens
