#include "fleet/scan.h"

#include <algorithm>
#include <cmath>

#include "exec/parallel.h"
#include "exec/progress.h"
#include "fleet/storage/batch.h"
#include "model/event_name.h"
#include "views/diff/reduce.h"

namespace proflens {
namespace {

// Counted where the profile has both weights and counts, and otherwise as `diff` infers it.
double samples_in(const Batch& batch, const StoredProfile& profile, const Series& series) {
  for (const Series& other : profile.series) {
    if (&other != &series && other.kind.event == series.kind.event &&
        other.kind.sample_type == SampleType{"samples", "count"}) {
      return static_cast<double>(other.total);
    }
  }
  const SampleType& sample_type = series.kind.sample_type;
  const double total = static_cast<double>(series.total) / std::pow(10.0, sample_type.decimals);
  const ProfileMetadata& metadata = profile.metadata;
  if (sample_type.name != "samples" && metadata.period > 0 &&
      metadata.period_sample_type.unit == sample_type.unit) {
    return total / static_cast<double>(metadata.period);
  }
  const auto weights = std::span(batch.samples.weight)
                           .subspan(series.first_sample, series.end_sample - series.first_sample);
  Diagnostics untold;  // one note for each profile would be too many
  const double period = infer_period(metadata.file, sample_type, weights, untold);
  if (period > 0 || weights.empty()) return period > 0 ? total / period : 0;
  return static_cast<double>(series.total) /
         std::max(static_cast<double>(std::ranges::min(weights)), 1.0);
}

// `number` is that of the profile's first series. Nothing if none is chosen.
std::optional<ScannedProfile> scan_profile(const Batch& batch, const StoredProfile& stored,
                                           int32_t number,
                                           const std::map<int32_t, std::string>& measures) {
  std::optional<ScannedProfile> profile;
  double samples = 0;
  for (const Series& series : stored.series) {
    const auto measure = measures.find(number++);
    if (measure == measures.end()) continue;
    if (!profile) {
      profile = {.labels = labels_with_times(stored.facts),
                 .day = day_number(stored.facts.recorded),
                 .event = event_family(series.kind.event),
                 .sample_type = {measure->second, series.kind.sample_type.unit},
                 .scale = measure->second == "samples" ? 1 : stored.facts.replicas(),
                 .seconds = static_cast<double>(stored.metadata.duration_ns) / 1e9};
    }
    const double factor = profile->scale / std::pow(10.0, series.kind.sample_type.decimals);
    profile->total += factor * static_cast<double>(series.total);
    samples += samples_in(batch, stored, series);
    for (size_t at = series.first_sample; at < series.end_sample; ++at) {
      profile->stacks.push_back({id_at<StackId>(batch.samples.stack[at]),
                                 factor * static_cast<double>(batch.samples.weight[at])});
    }
  }
  if (profile) profile->step = profile->total / std::max(samples, 1.0);
  return profile;
}

}  // namespace

StoreScan::StoreScan(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                     Units units, Diagnostics& diagnostics)
    : store_(store), lock_(store.lock_for_reading()), profiles_(require_profiles(store, filter)) {
  if (units == Units::one)
    profiles_ = profiles_for_view(store, std::move(profiles_), choice, diagnostics);
  std::map<BatchName, int64_t> days;
  for (const CatalogEntry& entry : profiles_) days[entry.batch] = day_number(entry.facts.recorded);
  HashMap<std::string, size_t> places;
  for (const auto& [name, day] : days) {
    places[name.id] = batches_.size();
    batches_.push_back({name, day});
  }
  const ChosenSeries chosen = choose_series(store, profiles_, choice);
  for (size_t row = 0; row < chosen.series.size(); ++row) {
    batches_[places.at(chosen.batch[row])].measures[chosen.series[row]] = chosen.sample_type[row];
  }
}

void StoreScan::require_label(const std::string& key) const {
  if (!has_label(profiles_, key))
    throw Error::in_file(store_.path(), unknown_key_message(profiles_, key));
}

void StoreScan::scan(const WantsDay& wants,
                     const std::function<void(const ScannedBatch&)>& visit) const {
  std::vector<const BatchSeries*> wanted;
  for (const BatchSeries& batch : batches_) {
    if (wants(batch.day) && !batch.measures.empty()) wanted.push_back(&batch);
  }
  const auto read = [&](size_t at) {
    Batch batch = read_batch(store_, wanted[at]->name, Detail::functions);
    state_frame_kinds(batch.tables);
    std::vector<ScannedProfile> profiles;
    int32_t number = 0;
    for (const StoredProfile& stored : batch.profiles) {
      if (auto profile = scan_profile(batch, stored, number, wanted[at]->measures))
        profiles.push_back(*std::move(profile));
      number += static_cast<int32_t>(stored.series.size());
    }
    return std::pair(std::move(batch.tables), std::move(profiles));
  };
  Progress progress("Reading the store", Progress::Unit::items, wanted.size());
  in_order(std::min(store_.jobs(), max_batches_in_memory), wanted.size(), read, [&](auto& batch) {
    visit({batch.first, std::move(batch.second)});
    progress.advance(1);
  });
}

}  // namespace proflens
