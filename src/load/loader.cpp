#include "load/loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/option.h"
#include "base/text.h"
#include "elf/demangle.h"
#include "exec/timings.h"
#include "load/broken_chains.h"
#include "load/downloads.h"
#include "load/store/store.h"
#include "load/store/store_input.h"
#include "model/sample_type.h"
#include "query/drop_frames.h"
#include "query/events.h"
#include "query/inlined_frames.h"
#include "query/short_names.h"
#include "query/unnamed_code.h"
#include "query/wait_reasons.h"
#include "query/wall_time.h"
#include "read/named_module.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/symbolize.h"

namespace proflens {
namespace {

bool lacks_frames(const Profile& profile) {
  return std::ranges::count(profile.locations, 0U, &Location::frame_count) > 0;
}

// A C++ name with its parameters stands for the one symbol that has them.
Filters with_pasted_names_found(Filters filters, const Profile& profile) {
  for (size_t at = 0, typed_count = filters.symbols.size(); at < typed_count; ++at) {
    const std::string typed = filters.symbols[at];
    if (!contains(typed, "(")) continue;
    for (const Function& function : profile.functions) {
      const std::string_view name = profile.strings[function.name];
      const std::string_view system_name = profile.strings[function.system_name];
      if (is_name_with_parameters(typed, name, system_name))
        filters.symbols.emplace_back(system_name.empty() ? name : system_name);
    }
  }
  return filters;
}

Profile& require_samples(AnyProfile& data) {
  if (const auto* flat_profile = std::get_if<FlatProfile>(&data)) {
    throw Error::in_file(
        flat_profile->file,
        fmt::format("this view needs samples, and {} input has only totals for each function",
                    flat_profile->format));
  }
  return std::get<Profile>(data);
}

}  // namespace

// What is worth a warning about an input, which only all its parts together can tell.
struct Loader::Findings {
  std::optional<BrokenChains> broken_chains;  // for a view of stacks
  MissingSymbols missing_symbols;
  std::optional<std::vector<std::string>> of_filters;
  bool has_warned_of_filters = false;
  bool has_samples_left = false;

  // A filter that matched nothing in one part may have matched in another.
  void add_of_filters(const std::vector<std::string>& messages, const Profile& filtered) {
    has_warned_of_filters |= !messages.empty();
    has_samples_left |= !filtered.rows.empty();
    if (!of_filters) of_filters = messages;
    std::erase_if(*of_filters, [&](const std::string& message) {
      return std::ranges::count(messages, message) == 0;
    });
  }

  void report(ProfileMetadata& metadata, Diagnostics& diagnostics) const {
    if (broken_chains) broken_chains->report(metadata, diagnostics);
    missing_symbols.warn(metadata.file, diagnostics);
    for (const std::string& message : of_filters.value_or(std::vector<std::string>())) {
      diagnostics.add(message);
    }
    if (has_warned_of_filters && !has_samples_left && of_filters && of_filters->empty()) {
      diagnostics.warn("the filters together left no samples");
    }
  }
};

bool UnfinishedInput::awaits_symbols() const {
  const auto* profile = std::get_if<Profile>(&data);
  return profile != nullptr && lacks_frames(*profile);
}

Loader::Loader(LoadOptions options, Diagnostics& diagnostics)
    : options_(std::move(options)),
      diagnostics_(diagnostics),
      binaries_(options_.paths, diagnostics) {}

AnyProfile Loader::load(const std::string& path, const ReadOptions& read_options) {
  return finish(read(path, read_options), read_options);
}

WithBinaries<AnyProfile> Loader::load_with_binaries(
    const InputSource& source, const ReadOptions& read_options,
    const std::function<void(const Profile&)>& unfiltered) {
  UnfinishedInput input = read(source, read_options);
  if (const auto* profile = std::get_if<Profile>(&input.data); profile != nullptr && unfiltered) {
    unfiltered(*profile);
  }
  BinaryStore binaries = binaries_for_views(input.opened.get());
  return {finish(std::move(input), read_options), std::move(binaries)};
}

// Whatever a view goes on to ask for is worth a download.
BinaryStore Loader::binaries_for_views(OpenedInput* opened) const {
  return opened != nullptr ? opened->binaries().downloading(std::nullopt) : binaries_;
}

void Loader::load_in_parts(const std::string& path, const ReadOptions& read_options,
                           const PartHandler& take) {
  Findings findings;
  const auto pass_on = [&](Profile part, OpenedInput* opened, uint64_t complete_before) {
    BinaryStore binaries = binaries_for_views(opened);
    take(std::move(part), binaries, complete_before);
  };
  UnfinishedInput rest =
      read(path, read_options, [&](Profile part, OpenedInput& opened, uint64_t complete_before) {
        finish_profile(part, &opened, read_options, findings);
        pass_on(std::move(part), &opened, complete_before);
      });
  Profile& last = require_samples(rest.data);
  finish_profile(last, rest.opened.get(), read_options, findings);
  findings.report(last.metadata, diagnostics_);
  pass_on(std::move(last), rest.opened.get(), UINT64_MAX);
}

UnfinishedInput Loader::read(const InputSource& source, const ReadOptions& read_options) {
  return read(source, read_options, nullptr);
}

UnfinishedInput Loader::read(const InputSource& source, const ReadOptions& read_options,
                             const RawPartHandler& take_part) {
  const std::string& path = source.path();
  const Pass pass("read");
  ReadOptions widened = widen_read_options(
      with_chosen_inlines(read_options, options_.filters.inlines), options_.filters);
  if (is_store(path)) {
    Profile sum = read_store(path, options_, widened, diagnostics_);
    mark_replaced_modules(sum, INT64_MAX);
    return {std::move(sum)};
  }
  // Inlined frames are looked up by address. A store has them already.
  if (widened.inlines && !widened.inlines_only_unwound)
    widened.addresses = widened.caller_addresses = true;
  refuse_selection(path, options_.selection);
  const ReadOptions asked = options_.wall ? read_options_for_wall_time(widened) : widened;
  auto opened =
      options_.paths.debuginfod
          ? open_with_downloads(source, options_, asked, binaries_, diagnostics_)
          : std::make_unique<OpenedInput>(source.open(), options_.input_format, binaries_);
  const auto weigh = [&](Profile& profile) {
    opened->restore_names(profile);
    require_narrowing_fields(profile, widened);
    if (options_.wall) weigh_by_wall_time(profile, widened);
    choose_weights(profile, widened);
  };
  ReadContext context{.read_options = asked,
                      .binaries = opened->binaries(),
                      .diagnostics = diagnostics_,
                      .jobs = options_.jobs,
                      .event = options_.event,
                      .sample_index = options_.sample_index};
  if (take_part) {
    context.take_part = [&](Profile part, uint64_t complete_before) {
      weigh(part);
      take_part(std::move(part), *opened, complete_before);
    };
  }
  AnyProfile data = read_input(opened->input(), context, opened->format());
  if (auto* profile = std::get_if<Profile>(&data)) weigh(*profile);
  return {std::move(data), std::move(opened)};
}

AnyProfile Loader::finish(UnfinishedInput input, const ReadOptions& read_options) {
  if (auto* profile = std::get_if<Profile>(&input.data)) {
    Findings findings;
    const std::string file = profile->metadata.file;
    naming_overflow(file,
                    [&] { finish_profile(*profile, input.opened.get(), read_options, findings); });
    findings.report(profile->metadata, diagnostics_);
  } else {
    finish_listing(std::get<FlatProfile>(input.data));
  }
  return std::move(input.data);
}

void Loader::finish_profile(Profile& profile, OpenedInput* opened, const ReadOptions& read_options,
                            Findings& findings) {
  const Pass pass("filter");
  BinaryStore& binaries = opened != nullptr ? opened->binaries() : binaries_;
  const bool awaits_symbols = opened != nullptr && lacks_frames(profile);
  std::vector<LocationId> expanded_for_patterns;
  if (awaits_symbols) {
    const ReadOptions shown = with_chosen_inlines(read_options, options_.filters.inlines);
    ReadOptions widened = widen_read_options(shown, options_.filters);
    if (options_.filters.has_sample_patterns()) {
      expanded_for_patterns = locations_shown_without_inlines(profile, shown);
      widened = with_all_inlines(widened);
    }
    symbolize(profile, binaries, widened, options_.jobs);
  }
  if (read_options.stacks) {
    if (!findings.broken_chains) findings.broken_chains.emplace();
    findings.broken_chains->add(profile, binaries, options_.jobs);
  }
  if (awaits_symbols) opened->restore_names(profile);  // for the symbol files that were found
  findings.missing_symbols.add(profile, binaries);
  if (!read_options.function_bounds) merge_unnamed_functions(profile);
  state_frame_kinds(profile);
  cut_dropped_frames(profile);
  if (options_.wall) state_wait_reasons(profile);
  Filters filters = with_pasted_names_found(options_.filters, profile);
  filters.waits_in_own_code = read_options.waits_in_own_code;
  if (options_.short_names) shorten_names(profile);
  Diagnostics of_filters;
  apply_filters(profile, filters, expanded_for_patterns, of_filters);
  findings.add_of_filters(of_filters.messages(), profile);
}

void Loader::choose_weights(Profile& profile, const ReadOptions& read_options) {
  // What pprof keeps as sample types, other formats keep as events.
  if (options_.event.empty() && !profile.metadata.perf &&
      std::ranges::count(profile.sample_types, options_.sample_index, &SampleType::name) == 0 &&
      !options_.sample_index.empty() &&
      std::ranges::count(profile.events, options_.sample_index, &Event::name) > 0) {
    select_event(profile, options_.sample_index, diagnostics_);
    return;
  }
  if (!read_options.all_events || !options_.event.empty()) {
    select_event(profile, options_.event, diagnostics_);
  }
  if (!options_.sample_index.empty()) {
    select_sample_type(profile, find_sample_type(profile, options_.sample_index));
    // Where a format has no events, --event names a sample type too, and may be contradicted.
    if (!options_.event.empty() && find_events(profile, options_.event).empty() &&
        profile.events.front().name == profile.sample_types[profile.sample_type].name) {
      throw UsageError(fmt::format("{} and {} name different sample types", Option::event,
                                   Option::sample_index));
    }
  }
}

void Loader::finish_listing(FlatProfile& flat_profile) {
  const std::string& sample_type = flat_profile.sample_type.name;
  const auto require_sample_type = [&](Option option, const std::string& wanted) {
    if (wanted.empty() || same_sample_type_name(wanted, sample_type)) return;
    throw Error::in_file(flat_profile.file,
                         fmt::format("{} {}: this {} input is read as {}", option, wanted,
                                     flat_profile.format, sample_type));
  };
  require_sample_type(Option::event, options_.event);
  require_sample_type(Option::sample_index, options_.sample_index);
  state_frame_kinds(flat_profile);
  if (options_.short_names) shorten_names(flat_profile, diagnostics_);
  Filters filters = options_.filters;
  if (options_.inlines_spare_listings) filters.inlines.reset();
  apply_filters(flat_profile, filters, diagnostics_);
}

WithBinaries<Profile> Loader::load_profile(const InputSource& source,
                                           const ReadOptions& read_options) {
  UnfinishedInput input = read(source, read_options);
  BinaryStore binaries = binaries_for_views(input.opened.get());
  AnyProfile data = finish(std::move(input), read_options);
  return {std::move(require_samples(data)), std::move(binaries)};
}

void refuse_repeated_standard_input(std::span<const std::string> paths) {
  if (std::ranges::count(paths, "-") > 1) throw UsageError("standard input can be read only once");
}

}  // namespace proflens
