#include "load/loader.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "load/opened_input.h"
#include "load/store/marker.h"
#include "load/store/store_input.h"
#include "select/drop_frames.h"
#include "select/events.h"
#include "select/short_names.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/symbolize.h"

namespace proflens {

Loader::Loader(LoadOptions options, Diagnostics& diagnostics)
    : options_(std::move(options)),
      diagnostics_(diagnostics),
      binaries_(options_.paths, diagnostics) {}

ProfileOrSummary Loader::load(const std::string& path, const Needs& needs) {
  const Needs widened = widen_needs(needs, options_.filters);
  if (is_store(path)) {
    Profile sum = read_store(path, options_, widened, diagnostics_);
    if (options_.short_names) shorten_names(sum);
    apply_filters(sum, options_.filters, diagnostics_);
    return sum;
  }
  OpenedInput opened(path, options_.input_format, binaries_);
  refuse_selection(path, options_.selection);
  const ReadContext context{widened,       opened.binaries(), diagnostics_,
                            options_.jobs, options_.event,    options_.wall};
  ProfileOrSummary data = read_input(opened.input(), context, opened.format());
  if (auto* profile = std::get_if<Profile>(&data)) {
    opened.restore_names(*profile);
    finish(*profile, widened, opened.binaries());
    opened.restore_names(*profile);  // again, for the symbol files that were found since
  } else {
    finish(std::get<Summary>(data));
  }
  return data;
}

void Loader::finish(Profile& profile, const Needs& needs, BinaryStore& binaries) {
  if (!needs.all_events || !options_.event.empty()) {
    select_event(profile, options_.event, diagnostics_);
  }
  if (!options_.sample_index.empty()) {
    select_measure(profile, find_measure(profile, options_.sample_index));
    // Where a format has no events, --event names a sample type too, and may be contradicted.
    if (!options_.event.empty() && find_events(profile, options_.event).empty() &&
        profile.events.front().name == profile.measures[profile.measure].name) {
      throw UsageError("--event and --sample-index name different sample types");
    }
  }
  symbolize(profile, binaries, needs, options_.jobs);
  warn_of_missing_symbols(profile, diagnostics_);
  cut_dropped_frames(profile);
  if (options_.short_names) shorten_names(profile);
  apply_filters(profile, options_.filters, diagnostics_);
}

void Loader::finish(Summary& summary) {
  const std::string& measure = summary.measure.name;
  const auto require_measure = [&](std::string_view flag, const std::string& wanted) {
    if (wanted.empty() || lower_case(wanted) == lower_case(measure)) return;
    throw Error::in_file(summary.file, fmt::format("{} {}: this {} input is read as {}", flag,
                                                   wanted, summary.format, measure));
  };
  require_measure("--event", options_.event);
  require_measure("--sample-index", options_.sample_index);
  if (options_.short_names) shorten_names(summary, diagnostics_);
  apply_filters(summary, options_.filters, diagnostics_);
}

Profile Loader::load_profile(const std::string& path, const Needs& needs) {
  ProfileOrSummary data = load(path, needs);
  if (const auto* summary = std::get_if<Summary>(&data)) {
    throw Error::in_file(
        summary->file,
        fmt::format("this view needs samples, and {} input has only totals for each function",
                    summary->format));
  }
  return std::get<Profile>(std::move(data));
}

Summary Loader::load_summary(const std::string& path, const Needs& needs, Granularity granularity,
                             bool with_calls) {
  ProfileOrSummary data = load(path, needs);
  if (const auto* profile = std::get_if<Profile>(&data)) {
    Summary summary = summarize(*profile, granularity, with_calls, options_.jobs);
    summary.has_inclusive = needs.stacks && profile->origin.has_stacks;
    return summary;
  }
  return std::get<Summary>(std::move(data));
}

}  // namespace proflens
