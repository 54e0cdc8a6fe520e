#include "fleet/add.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/option.h"
#include "exec/parallel.h"
#include "exec/progress.h"
#include "fleet/parquet/content_id.h"
#include "fleet/rewrite.h"
#include "fleet/storage/batch.h"
#include "fleet/storage/batch_writer.h"
#include "fleet/storage/catalog.h"
#include "load/store/store.h"
#include "model/profile_builder.h"
#include "perf_data/header.h"
#include "query/merge/scale.h"
#include "query/summarize.h"

namespace proflens {
namespace {

// What an interrupted run has to do again, at most.
constexpr std::chrono::minutes longest_unpublished{2};
constexpr size_t max_reader_messages = 20;

// Each function of a listing becomes a stack of one frame.
Profile storable_profile(const FlatProfile& listing, Diagnostics& diagnostics) {
  if (!listing.has_self) {
    throw Error::in_file(listing.file, "a table with no self weights cannot be made into samples");
  }
  if (listing.has_inclusive || listing.has_calls) {
    diagnostics.warn("listings have no stacks, so only their self weights are stored");
  }
  Profile profile = listing_as_profile(listing);
  scale_weights(profile, profile.sample_type, listing.period);  // listings differ in their rates
  ProfileBuilder builder(profile);
  for (Location& location : profile.locations) {
    Frame& frame = profile.frames[location.first_frame];
    const Function& function = profile.functions[frame.function];
    const FlatEntry& entry = listing.entries[id_at<EntryId>(index_of(frame.function))];
    frame.file = function.file;
    frame.line = entry.line;
    location.address = entry.address;
    location.mapping = builder.mapping({.module = function.module, .absolute = true});
  }
  return profile;
}

Timestamp recording_time(const ProfileMetadata& metadata, const InputSource& source) {
  // perf.data states no time, so its file's counts, also from inside a bundle.
  if (metadata.wall_clock_ns > 0 && !metadata.perf) return Timestamp{metadata.wall_clock_ns / 1000};
  constexpr int64_t end_of_year_9999 = 253'402'300'799;
  const int64_t modified =
      metadata.perf ? metadata.perf->modified_seconds : source.open().modified_seconds();
  return Timestamp{std::clamp<int64_t>(modified, 0, end_of_year_9999) * 1'000'000};
}

// What of the stated facts a stored profile does not have.
std::vector<std::string> differences(const ProfileFacts& stored, const StatedFacts& stated) {
  std::vector<std::string> found;
  if (!stated.labels.empty() && stated.labels != stored.labels) {
    found.push_back(stored.labels.empty() ? "no labels"
                                          : "the labels " + labels_text(stored.labels));
  }
  if (stated.scale && stated.scale != stored.scale) {
    found.push_back(fmt::format("the scale {}", stored.replicas()));
  }
  if (stated.recorded && stated.recorded != stored.recorded) {
    found.push_back("the time " + time_text(stored.recorded));
  }
  return found;
}

std::string duration_in_words(uint64_t nanoseconds) {
  if (nanoseconds == 0) return "no duration";
  return fmt::format("the duration {:g} s", static_cast<double>(nanoseconds) / 1e9);
}

// A file that was read. With neither of these, the store has it already.
struct IngestResult {
  std::optional<Batch> batch;
  std::string failure;
};

// What a replacement must not lose, and the catalog does not have.
struct StoredDetails {
  ModuleNamings namings;
  uint64_t duration_ns = 0;
};

class IngestReader {
 public:
  IngestReader(Store& store, const std::vector<CatalogEntry>& catalog, const AddRequest& request)
      : store_(store), request_(request), loader_(request.load, messages_) {
    for (const CatalogEntry& entry : catalog) stored_.try_emplace(entry.facts.id, &entry);
  }

  bool is_stored(const std::string& id) const { return stored_.contains(id); }

  IngestResult read(const AddedFile& file) {
    const std::string name = input_name(file.path);
    try {
      return {read_new(file.path, file.facts)};
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      // Its file may also be one inside a directory or bundle of that name.
      if (error.file().starts_with(name)) return {.failure = error.what()};
      return {.failure = fmt::format("{}: {}", name, error.what())};
    } catch (const std::runtime_error& error) {
      return {.failure = fmt::format("{}: {}", name, error.what())};
    }
  }

  // Those since the last call. Thousands of files may each have a warning of their own.
  void pass_on_messages(Diagnostics& diagnostics) {
    for (const std::string& message : messages_.take_messages()) {
      const bool is_new = distinct_messages_.insert(message).second;
      if (is_new && distinct_messages_.size() <= max_reader_messages) diagnostics.add(message);
    }
  }

  void tell_of_hidden_messages(Diagnostics& diagnostics) const {
    if (distinct_messages_.size() <= max_reader_messages) return;
    diagnostics.warn(fmt::format("{} more messages are not shown",
                                 distinct_messages_.size() - max_reader_messages));
  }

 private:
  std::optional<Batch> read_new(const std::string& path, const StatedFacts& stated) {
    const std::string name = input_name(path);
    if (is_store(path)) {
      throw Error::in_file(name, "this is a store: copy its day= folders into the other instead");
    }
    const InputSource source = InputSource(path).repeatable();  // it is hashed, and then read
    const ContentIds ids = content_ids(source.open());
    const auto known = stored_.find(stored_.contains(ids.file) ? ids.file : ids.profile);
    if (known != stored_.end() && !request_.replaces) {
      check_stored_copy(name, *known->second, stated);
      return std::nullopt;
    }
    const ReadOptions everything{.threads = true,
                                 .cgroups = true,
                                 .labels = true,
                                 .lines = true,
                                 .inlines = true,
                                 .function_bounds = false,  // a store outlives a build
                                 .all_events = true};
    AnyProfile data = loader_.finish(loader_.read(source, everything), everything);
    const auto* listing = std::get_if<FlatProfile>(&data);
    Profile profile =
        listing ? storable_profile(*listing, messages_) : std::get<Profile>(std::move(data));
    if (profile.metadata.is_cut_short && is_typed_format(profile.metadata.format)) {
      throw Error::in_file(name,
                           "its last line has no line end, so it may be cut short. If it is whole, "
                           "add the line end");
    }
    if (profile.metadata.is_cut_short) {
      throw Error::in_file(
          name,
          fmt::format("it is cut short, and the whole file would later count beside it. If this is "
                      "all there is, add what `proflens convert {} pprof` makes of it",
                      Option::to));
    }
    ProfileFacts facts =
        known != stored_.end()
            ? known->second->facts
            : ProfileFacts{.id = ids.profile, .recorded = recording_time(profile.metadata, source)};
    facts.source = path;
    facts.format = profile.metadata.format;
    facts.recorded = stated.recorded.value_or(facts.recorded);
    facts.scale = stated.scale.value_or(facts.scale);
    if (!stated.labels.empty()) facts.labels = stated.labels;
    const StoredDetails old = known != stored_.end() ? details_of(*known->second) : StoredDetails{};
    profile.metadata.duration_ns = stated.duration_ns.value_or(
        old.duration_ns > 0 ? old.duration_ns : profile.metadata.duration_ns);
    Batch batch = batch_of(std::move(profile), std::move(facts));
    check_scale(batch.profiles[0]);
    if (known != stored_.end()) require_stored_names(name, batch, old.namings);
    return batch;
  }

  // The binaries may be gone, and the store then has the only names.
  void require_stored_names(const std::string& name, const Batch& fresh,
                            const ModuleNamings& stored) {
    const std::vector<std::string> modules =
        modules_that_lost_names(stored, namings_of(fresh, fresh.profiles[0]));
    if (modules.empty()) return;
    throw Error::in_file(name, fmt::format("the store has names in {} that are not found now. Give "
                                           "{} or {}; or, to do without them, remove {:.12} first",
                                           fmt::join(modules, ", "), Option::debug_dir,
                                           Option::symfs, fresh.profiles[0].facts.id));
  }

  StoredDetails details_of(const CatalogEntry& stored) {
    const std::scoped_lock lock(checking_);
    std::vector<StoredDetails>& of_batch = details_[stored.batch];
    if (of_batch.empty()) {
      const Batch batch = read_batch(store_, stored.batch, Detail::functions);
      for (const StoredProfile& each : batch.profiles)
        of_batch.push_back({namings_of(batch, each), each.metadata.duration_ns});
    }
    return of_batch.at(stored.number);
  }

  void check_stored_copy(const std::string& name, const CatalogEntry& stored,
                         const StatedFacts& stated) {
    require_whole_batch(stored.batch);
    std::vector<std::string> kept = differences(stored.facts, stated);
    const std::optional<uint64_t> duration_ns =
        stated.duration_ns ? duration_of(stored) : std::nullopt;
    if (duration_ns && duration_ns != stated.duration_ns)
      kept.push_back(duration_in_words(*duration_ns));
    if (kept.empty()) return;
    messages_.warn(
        fmt::format("not changed: {} is in the store with {}; `fleet relabel` or {} changes that",
                    name, fmt::join(kept, " and "), Option::replace));
  }

  // Nothing if a rewrite has moved it since the catalog was read.
  std::optional<uint64_t> duration_of(const CatalogEntry& stored) {
    const std::scoped_lock lock(checking_);
    std::vector<int64_t>& of_batch = durations_[stored.batch];
    if (of_batch.empty()) {
      const StoreLock no_rewrite = store_.lock_for_reading();
      if (!std::filesystem::exists(store_.shown_path(stored.batch))) return std::nullopt;
      store_.read_file(stored.batch, "profiles", {{"duration_ns", &of_batch}});
    }
    return of_batch.at(stored.number);
  }

  void require_whole_batch(const BatchName& batch) {
    const std::scoped_lock lock(checking_);
    if (whole_batches_.contains(batch)) return;
    const StoreLock no_rewrite = store_.lock_for_reading();
    // A rewrite may have moved its profiles to another since the catalog was read.
    if (std::filesystem::exists(store_.shown_path(batch))) store_.require_files(batch);
    whole_batches_.insert(batch);
  }

  Store& store_;
  const AddRequest& request_;
  Diagnostics messages_;
  HashSet<std::string> distinct_messages_;
  Loader loader_;
  HashMap<std::string_view, const CatalogEntry*> stored_;  // by id, the copy that counts
  std::mutex checking_;
  std::set<BatchName> whole_batches_;
  std::map<BatchName, std::vector<int64_t>> durations_;
  std::map<BatchName, std::vector<StoredDetails>> details_;  // of each stored profile
};

std::vector<CatalogEntry> read_whole_catalog(Store& store) {
  const StoreLock lock = store.lock_for_reading();
  return read_catalog(store, store.batches());
}

}  // namespace

// A new copy of a profile does not count until the old ones are dropped, so a replacement that is
// stopped loses nothing.
AddOutcome add_profiles(Store& store, const AddRequest& request, Diagnostics& diagnostics) {
  using Clock = std::chrono::steady_clock;
  std::optional<StoreLock> only_rewriter;  // or `compact` could drop the new copies first
  if (request.replaces) only_rewriter = store.lock_for_rewriting();
  BatchWriter writer(store);
  const std::vector<CatalogEntry> catalog = read_whole_catalog(store);
  IngestReader reader(store, catalog, request);
  Progress progress("Adding", Progress::Unit::items, request.files.size());
  HashSet<std::string> new_ids;
  AddOutcome outcome;
  bool has_unread_files = false;
  Clock::time_point next_flush = Clock::now() + longest_unpublished;
  const auto take = [&](IngestResult& ingested) {
    progress.advance(1);
    reader.pass_on_messages(diagnostics);
    if (!ingested.failure.empty()) {
      diagnostics.warn("not added: " + ingested.failure);
      ++outcome.rejected;
    } else if (!ingested.batch || !new_ids.insert(ingested.batch->profiles[0].facts.id).second) {
      has_unread_files |= !ingested.batch;
      ++outcome.already_present;
    } else {
      ProfileFacts& facts = ingested.batch->profiles[0].facts;
      facts.added = current_time();
      writer.add(*ingested.batch, std::array{0});
      ++(reader.is_stored(facts.id) ? outcome.replaced : outcome.added);
    }
    if (Clock::now() < next_flush) return;
    writer.flush();
    next_flush = Clock::now() + longest_unpublished;
  };
  try {
    const auto read = [&](size_t index) { return reader.read(request.files[index]); };
    in_order(request.load.jobs, request.files.size(), read, take);
    writer.flush();
    if (outcome.replaced > 0) {
      drop_copies(store, catalog,
                  [&](const CatalogEntry& entry) { return new_ids.contains(entry.facts.id); });
    }
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw error.with_advice(
        fmt::format("{} profiles were added before that; the same command adds the rest",
                    writer.published_profiles()));
  }
  reader.tell_of_hidden_messages(diagnostics);
  if (has_unread_files) {
    diagnostics.note(
        fmt::format("files that the store had already were not read, so no other filter, and no "
                    "symbols installed since, apply to them; {} reads them again",
                    Option::replace));
  }
  return outcome;
}

}  // namespace proflens
