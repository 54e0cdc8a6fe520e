#include "fleet/add.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <filesystem>

#include "base/hash.h"
#include "base/in_order.h"
#include "base/progress.h"
#include "fleet/batch_writer.h"
#include "fleet/catalog.h"
#include "fleet/content_id.h"
#include "load/store/marker.h"
#include "model/listing_profile.h"
#include "model/profile_builder.h"
#include "select/scale.h"

namespace proflens {
namespace {

// What an interrupted run has to do again, at most.
constexpr std::chrono::minutes longest_unpublished{2};
constexpr size_t most_reader_messages = 20;

// Each function of a listing becomes a stack of one frame.
Profile flat_profile(const Summary& listing, Diagnostics& diagnostics) {
  if (!listing.has_self) {
    throw Error::in_file(listing.file, "a table with no self weights cannot be made into samples");
  }
  if (listing.has_inclusive || listing.has_calls) {
    diagnostics.warn("listings have no stacks, so only their self weights are stored");
  }
  Profile profile = listing_as_profile(listing);
  scale_weights(profile, profile.measure, listing.period);  // listings differ in their rates
  ProfileBuilder builder(profile);
  for (Location& location : profile.locations) {
    Frame& frame = profile.frames[location.first_frame];
    const Function& function = profile.functions[frame.function];
    const SummaryEntry& entry = listing.entries[id_at<EntryId>(index_of(frame.function))];
    frame.file = function.file;
    frame.line = entry.line;
    location.address = entry.address;
    location.mapping = builder.mapping({.module = function.module, .absolute = true});
  }
  return profile;
}

Timestamp recording_time(const Origin& origin, const std::string& path) {
  if (origin.wall_clock_ns > 0) return Timestamp{origin.wall_clock_ns / 1000};
  constexpr int64_t end_of_year_9999 = 253'402'300'799;
  const int64_t modified = File::open(path).modified_seconds();
  return Timestamp{std::clamp<int64_t>(modified, 0, end_of_year_9999) * 1'000'000};
}

// A file that was read. With neither of these, the store has it already.
struct Arrival {
  std::optional<Batch> batch;
  std::string failure;
};

class ArrivalReader {
 public:
  ArrivalReader(Store& store, const AddRequest& request)
      : request_(request), loader_(share_threads(request), messages_) {
    const StoreLock lock = store.lock_for_reading();
    for (std::string& id : read_profile_ids(store)) stored_ids_.insert(std::move(id));
  }

  Arrival read(const std::string& name) {
    try {
      if (name != "-" && (is_regular_file(name) || std::filesystem::is_directory(name))) {
        return {read_new(name, name, loader_, messages_)};
      }
      return {read_piped(name)};
    } catch (const UsageError&) {
      throw;
    } catch (const std::runtime_error& error) {
      const std::string_view cause = error.what();
      return {.failure =
                  cause.starts_with(name) ? error.what() : fmt::format("{}: {}", name, cause)};
    }
  }

  // Thousands of files may each have a warning of their own.
  void pass_on_messages(Diagnostics& diagnostics) {
    std::vector<std::string> messages = messages_.take_messages();
    const size_t shown = std::min(messages.size(), most_reader_messages);
    for (size_t at = 0; at < shown; ++at) diagnostics.add(messages[at]);
    if (shown < messages.size()) {
      diagnostics.warn(fmt::format("{} more messages are not shown", messages.size() - shown));
    }
  }

 private:
  static LoadOptions share_threads(const AddRequest& request) {
    LoadOptions options = request.load;
    if (request.files.size() >= options.jobs) options.jobs = 1;
    return options;
  }

  // Hashing and reading both need the bytes, which a pipe gives only once. So they are copied, and
  // whatever is said of the copy is made to name the pipe.
  std::optional<Batch> read_piped(const std::string& name) {
    Input pipe = Input::open(name);
    const std::string copy = fmt::format("/proc/self/fd/{}", pipe.seekable().descriptor());
    const auto renamed = [&](const std::string& text) {
      return boost::replace_all_copy(text, copy, pipe.name());
    };
    Diagnostics said;
    Loader loader(loader_.options(), said);
    try {
      std::optional<Batch> batch = read_new(name, copy, loader, said);
      for (const std::string& message : said.messages()) messages_.add(renamed(message));
      return batch;
    } catch (const UsageError& error) {
      throw UsageError(renamed(error.what()));
    } catch (const Error& error) {
      throw Error(renamed(error.what()));
    }
  }

  std::optional<Batch> read_new(const std::string& name, const std::string& path, Loader& loader,
                                Diagnostics& diagnostics) {
    if (is_store(path)) {
      throw Error::in_file(name, "this is a store: copy its day= folders into the other instead");
    }
    const std::string id = content_id(path);
    if (stored_ids_.contains(id)) return std::nullopt;
    ProfileOrSummary data = loader.load(path, {.threads = true,
                                               .cgroups = true,
                                               .labels = true,
                                               .lines = true,
                                               .inlines = request_.inlines,
                                               .all_events = true});
    const auto* listing = std::get_if<Summary>(&data);
    Profile profile =
        listing ? flat_profile(*listing, diagnostics) : std::get<Profile>(std::move(data));
    ProfileFacts facts{
        .id = id,
        .source = name,
        .format = profile.origin.format,
        .recorded = request_.recorded ? *request_.recorded : recording_time(profile.origin, path),
        .scale = request_.scale,
        .labels = request_.labels};
    return batch_of(std::move(profile), std::move(facts));
  }

  const AddRequest& request_;
  Diagnostics messages_;
  Loader loader_;
  HashSet<std::string> stored_ids_;
};

}  // namespace

AddOutcome add_profiles(Store& store, const AddRequest& request, Diagnostics& diagnostics) {
  using Clock = std::chrono::steady_clock;
  BatchWriter writer(store);
  ArrivalReader reader(store, request);
  Progress progress("Adding", Progress::Unit::items, request.files.size());
  HashSet<std::string> new_ids;
  AddOutcome outcome;
  Clock::time_point next_flush = Clock::now() + longest_unpublished;
  const auto take = [&](Arrival& arrival) {
    progress.advance(1);
    if (!arrival.failure.empty()) {
      diagnostics.warn("not added: " + arrival.failure);
      ++outcome.rejected;
    } else if (!arrival.batch || !new_ids.insert(arrival.batch->profiles[0].facts.id).second) {
      ++outcome.already_present;
    } else {
      arrival.batch->profiles[0].facts.added = current_time();
      writer.add(*arrival.batch, std::array{0});
      ++outcome.added;
    }
    if (Clock::now() < next_flush) return;
    writer.flush();
    next_flush = Clock::now() + longest_unpublished;
  };
  try {
    const auto read = [&](size_t index) { return reader.read(request.files[index]); };
    in_order(request.load.jobs, request.files.size(), read, take);
    writer.flush();
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error(
        fmt::format("{}\n{} profiles were added before that; the same command adds the rest",
                    error.what(), writer.published_profiles()));
  }
  reader.pass_on_messages(diagnostics);
  if (outcome.already_present > 0) {
    diagnostics.note("profiles that the store had already keep their labels, time and scale");
  }
  return outcome;
}

}  // namespace proflens
