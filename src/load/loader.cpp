#include "load/loader.h"

#include <fmt/core.h>

#include "base/error.h"
#include "symbolize/missing_symbols.h"
#include "symbolize/symbolize.h"

namespace proflens {

Loader::Loader(LoadOptions options, Diagnostics& diagnostics)
    : options_(std::move(options)),
      diagnostics_(diagnostics),
      binaries_(options_.paths, diagnostics) {}

ProfileOrSummary Loader::load(const std::string& path, const Needs& needs) {
  Input input = Input::open(path);
  const ReadContext context{needs,          binaries_, diagnostics_, options_.jobs,
                            options_.event, {},        options_.wall};
  ProfileOrSummary data = read_input(input, context, options_.input_format);
  if (auto* profile = std::get_if<Profile>(&data)) {
    symbolize(*profile, binaries_, needs, options_.jobs);
    warn_of_missing_symbols(*profile, diagnostics_);
  }
  return data;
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
    Summary summary = summarize(*profile, granularity, with_calls);
    summary.has_inclusive = needs.stacks && profile->origin.has_stacks;
    return summary;
  }
  return std::get<Summary>(std::move(data));
}

}  // namespace proflens
