#include "load/loader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "exec/timings.h"
#include "load/broken_chains.h"
#include "load/downloads.h"
#include "load/inlined_frames.h"
#include "load/store/store.h"
#include "load/store/store_input.h"
#include "model/sample_type.h"
#include "query/drop_frames.h"
#include "query/events.h"
#include "query/short_names.h"
#include "read/named_module.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/symbolize.h"

namespace proflens {

bool UnfinishedInput::awaits_symbols() const {
  const auto* profile = std::get_if<Profile>(&data);
  return profile != nullptr &&
         std::ranges::count(profile->locations, 0U, &Location::frame_count) > 0;
}

Loader::Loader(LoadOptions options, Diagnostics& diagnostics)
    : options_(std::move(options)),
      diagnostics_(diagnostics),
      binaries_(options_.paths, diagnostics) {}

AnyProfile Loader::load(const std::string& path, const ReadOptions& read_options) {
  return finish(read(path, read_options), read_options);
}

WithBinaries<AnyProfile> Loader::load_with_binaries(const std::string& path,
                                                    const ReadOptions& read_options) {
  UnfinishedInput input = read(path, read_options);
  // Whatever a view goes on to ask for is worth a download.
  BinaryStore binaries =
      input.opened ? input.opened->binaries().downloading(std::nullopt) : binaries_;
  return {finish(std::move(input), read_options), std::move(binaries)};
}

UnfinishedInput Loader::read(const InputSource& source, const ReadOptions& read_options) {
  const std::string& path = source.path();
  const Pass pass("read");
  ReadOptions widened = widen_read_options(read_options, options_.filters);
  if (is_store(path)) {
    Profile sum = read_store(path, options_, widened, diagnostics_);
    mark_replaced_modules(sum, INT64_MAX);
    return {std::move(sum)};
  }
  // Inlined frames are looked up by address. A store has them already.
  widened.addresses |= widened.inlines && !widened.inlines_only_unwound;
  refuse_selection(path, options_.selection);
  auto opened =
      options_.paths.debuginfod
          ? open_with_downloads(source, options_, widened, binaries_, diagnostics_)
          : std::make_unique<OpenedInput>(source.open(), options_.input_format, binaries_);
  const ReadContext context{.read_options = widened,
                            .binaries = opened->binaries(),
                            .diagnostics = diagnostics_,
                            .jobs = options_.jobs,
                            .event = options_.event,
                            .wall = options_.wall};
  AnyProfile data = read_input(opened->input(), context, opened->format());
  if (auto* profile = std::get_if<Profile>(&data)) {
    opened->restore_names(*profile);
    require_narrowing_fields(*profile, widened);
    choose_weights(*profile, widened);
  }
  return {std::move(data), std::move(opened)};
}

AnyProfile Loader::finish(UnfinishedInput input, const ReadOptions& read_options) {
  const Pass pass("filter");
  auto* profile = std::get_if<Profile>(&input.data);
  if (profile == nullptr) {
    finish_listing(std::get<FlatProfile>(input.data));
    return std::move(input.data);
  }
  const bool awaits_symbols = input.opened && input.awaits_symbols();
  std::vector<LocationId> expanded_for_patterns;
  if (awaits_symbols) {
    ReadOptions widened = widen_read_options(read_options, options_.filters);
    if (options_.filters.has_patterns()) {
      expanded_for_patterns = locations_shown_without_inlines(*profile, read_options);
      widened = with_all_inlines(widened);
    }
    symbolize(*profile, input.opened->binaries(), widened, options_.jobs);
  }
  if (read_options.stacks) {
    find_broken_chains(*profile, input.opened ? input.opened->binaries() : binaries_, diagnostics_);
  }
  if (awaits_symbols)
    input.opened->restore_names(*profile);  // for the symbol files that were found
  warn_of_missing_symbols(*profile, diagnostics_);
  cut_dropped_frames(*profile);
  if (options_.short_names) shorten_names(*profile);
  apply_filters(*profile, options_.filters, diagnostics_);
  fold_inlined_frames(*profile, expanded_for_patterns);
  return std::move(input.data);
}

void Loader::choose_weights(Profile& profile, const ReadOptions& read_options) {
  if (!read_options.all_events || !options_.event.empty()) {
    select_event(profile, options_.event, diagnostics_);
  }
  if (!options_.sample_index.empty()) {
    select_sample_type(profile, find_sample_type(profile, options_.sample_index));
    // Where a format has no events, --event names a sample type too, and may be contradicted.
    if (!options_.event.empty() && find_events(profile, options_.event).empty() &&
        profile.events.front().name == profile.sample_types[profile.sample_type].name) {
      throw UsageError("--event and --sample-index name different sample types");
    }
  }
}

void Loader::finish_listing(FlatProfile& flat_profile) {
  const std::string& sample_type = flat_profile.sample_type.name;
  const auto require_sample_type = [&](std::string_view flag, const std::string& wanted) {
    if (wanted.empty() || same_sample_type_name(wanted, sample_type)) return;
    throw Error::in_file(flat_profile.file, fmt::format("{} {}: this {} input is read as {}", flag,
                                                        wanted, flat_profile.format, sample_type));
  };
  require_sample_type("--event", options_.event);
  require_sample_type("--sample-index", options_.sample_index);
  if (options_.short_names) shorten_names(flat_profile, diagnostics_);
  apply_filters(flat_profile, options_.filters, diagnostics_);
}

WithBinaries<Profile> Loader::load_profile(const std::string& path,
                                           const ReadOptions& read_options) {
  auto [data, binaries] = load_with_binaries(path, read_options);
  if (const auto* flat_profile = std::get_if<FlatProfile>(&data)) {
    throw Error::in_file(
        flat_profile->file,
        fmt::format("this view needs samples, and {} input has only totals for each function",
                    flat_profile->format));
  }
  return {std::get<Profile>(std::move(data)), std::move(binaries)};
}

void refuse_repeated_standard_input(std::span<const std::string> paths) {
  if (std::ranges::count(paths, "-") > 1) throw UsageError("standard input can be read only once");
}

}  // namespace proflens
