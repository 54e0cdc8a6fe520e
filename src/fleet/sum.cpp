// Within a batch, profiles with the same events and sample types share their ids, so adding them up
// takes one array access a sample. Only these few sums go through the general merger.
#include "fleet/sum.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/hash.h"
#include "base/option.h"
#include "exec/parallel.h"
#include "exec/progress.h"
#include "fleet/storage/batch.h"
#include "model/profile_builder.h"
#include "query/events.h"
#include "query/label_split.h"
#include "query/merge/merge.h"
#include "query/merge/scale.h"
#include "query/summarize.h"
#include "views/costs/label_values.h"

namespace proflens {
namespace {

constexpr size_t batches_worth_compacting = 100;

using LikeProfiles = std::vector<const StoredProfile*>;

std::vector<LikeProfiles> group_like_profiles(const Batch& batch,
                                              std::span<const int32_t> numbers) {
  std::vector<LikeProfiles> groups;
  for (const int32_t number : numbers) {
    const StoredProfile& profile = batch.profiles.at(number);
    auto group = std::ranges::find_if(groups, [&](const LikeProfiles& like) {
      return std::ranges::equal(like[0]->series, profile.series, {}, &Series::kind, &Series::kind);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&profile);
  }
  return groups;
}

class BatchAggregator {
 public:
  // `is_scaled` is of all that will be added up, since they must have the same sample types.
  BatchAggregator(Profile tables, const LikeProfiles& profiles, const ReadOptions& read_options,
                  bool is_scaled)
      : sum_(std::move(tables)),
        stored_contexts_(std::exchange(sum_.contexts, {})),
        stored_labels_(std::exchange(sum_.label_sets, Profile().label_sets)),
        first_rows_(sum_.stacks.size(), no_id<RowId>),
        read_options_(read_options),
        has_waits_(std::ranges::any_of(profiles[0]->series, [](const Series& series) {
          return counted_name(series.kind.event, series.kind.sample_type.name) == wall_clock_name;
        })) {
    int decimals = 0;
    for (const StoredProfile* profile : profiles) {
      for (; static_cast<int64_t>(profile->facts.scale) % scale_step_ != 0; ++decimals) {
        scale_step_ /= 10;
      }
    }
    declare_series(*profiles[0], decimals);
    if (is_scaled && sum_.sample_type == counts_) {
      const SampleType counts = sum_.sample_types[counts_];
      scaled_counts_ = builder_.add_sample_type(
          {std::string(scaled_samples_name), counts.unit, counts.decimals + decimals});
      select_sample_type(sum_, scaled_counts_);
    }
    sum_.metadata = profiles[0]->metadata;
    sum_.metadata.comments.clear();
    HashSet<std::string_view> comments;
    for (const StoredProfile* profile : profiles) {
      if (profile != profiles[0]) add_metadata(sum_.metadata, profile->metadata);
      for (const std::string& comment : profile->metadata.comments) {
        if (comments.insert(comment).second) sum_.metadata.comments.push_back(comment);
      }
    }
  }

  void add(const StoredProfile& profile, const StoredSampleTable& samples,
           const ProfileLabels& labels) {
    set_profile_labels(labels);
    const int64_t factor = static_cast<int64_t>(profile.facts.scale) / scale_step_;
    const size_t series_per_event = profile.series.size() / sum_.events.size();
    for (size_t index = 0; index < profile.series.size(); ++index) {
      const Series& series = profile.series[index];
      const auto event = id_at<EventId>(index / series_per_event);
      const SampleTypeId sample_type = series.kind.position;
      add_series(series, samples, event, sample_type, sample_type == counts_ ? 1 : factor);
      if (sample_type == counts_ && scaled_counts_ != no_id<SampleTypeId>) {
        add_series(series, samples, event, scaled_counts_, factor);
      }
    }
  }

  Profile take() { return std::move(sum_); }

 private:
  void add_series(const Series& series, const StoredSampleTable& samples, EventId event,
                  SampleTypeId sample_type, int64_t factor) {
    auto& weights = sum_.weights[sample_type];
    Weight sampled = 0;
    for (size_t at = series.first_sample; at < series.end_sample; ++at) {
      const RowId row = row_of(id_at<StackId>(samples.stack[at]),
                               context_of(event, id_at<ContextId>(samples.context[at])));
      add_weight(weights[row], multiply_weight(samples.weight[at], factor));
      add_weight(sampled, samples.weight[at]);
    }
    if (sampled == series.total) return;
    auto& unsampled = sum_.events[event].filtered_out;
    unsampled.resize(sum_.sample_types.size());
    add_weight(unsampled[sample_type], multiply_weight(series.total, factor));
    add_weight(unsampled[sample_type], multiply_weight(sampled, -factor));
  }

  void declare_series(const StoredProfile& profile, int scale_decimals) {
    for (const Series& series : profile.series) {
      const SeriesKind& kind = series.kind;
      if (kind.position == SampleTypeId{}) {
        sum_.events.add({.name = kind.event});
        contexts_.emplace_back(stored_contexts_.size(), no_id<ContextId>);
      }
      if (kind.sample_type.name == "period") sum_.events.back().period_unit = kind.sample_type.unit;
      if (kind.is_default_sample_type) sum_.sample_type = kind.position;
      if (sum_.events.size() > 1) continue;
      SampleType sample_type = kind.sample_type;
      if (sample_type.name == "samples" && counts_ == no_id<SampleTypeId>) {
        counts_ = kind.position;
      } else {
        sample_type.decimals += scale_decimals;
      }
      builder_.add_sample_type(std::move(sample_type));
    }
  }

  LabelSetId label_set(std::vector<Label> labels) {
    return labels.empty() ? LabelSetId{} : builder_.labels(std::move(labels));
  }

  void set_profile_labels(const ProfileLabels& labels) {
    std::vector<Label> list;
    for (const auto& [key, value] : labels)
      list.push_back({sum_.strings.intern(key), sum_.strings.intern(value)});
    profile_labels_ = label_set(std::move(list));
  }

  // Of two labels of one name, the profile's wins.
  LabelSetId with_profile_labels(LabelSetId stored) {
    if (stored == LabelSetId{}) return profile_labels_;
    std::vector<Label> labels = sum_.label_sets[profile_labels_];
    for (const Label& label : stored_labels_[stored]) {
      if (std::ranges::count(sum_.label_sets[profile_labels_], label.key, &Label::key) == 0)
        labels.push_back(label);
    }
    return label_set(std::move(labels));
  }

  ContextId context_of(EventId event, ContextId stored) {
    const std::array key{index_of(event), index_of(stored), index_of(profile_labels_)};
    ContextId& id = profile_labels_ == LabelSetId{}
                        ? contexts_[event][stored]
                        : labelled_contexts_.try_emplace(key, no_id<ContextId>).first->second;
    if (id != no_id<ContextId>) return id;
    const Context& whole = stored_contexts_[stored];
    Context context = read_options_.threads || has_waits_ ? whole : Context{.mode = whole.mode};
    context.event = event;
    context.cgroup = read_options_.cgroups ? whole.cgroup : StringId{};
    context.labels =
        with_profile_labels(read_options_.labels || has_waits_ ? whole.labels : LabelSetId{});
    id = builder_.context(context);
    return id;
  }

  // Most stacks have one context, and need no hashing.
  RowId row_of(StackId stack, ContextId context) {
    RowId* row = &first_rows_[stack];
    if (*row != no_id<RowId> && sum_.rows[*row].context != context) {
      const std::array key{static_cast<uint32_t>(stack), static_cast<uint32_t>(context)};
      row = &other_rows_.try_emplace(key, no_id<RowId>).first->second;
    }
    if (*row == no_id<RowId>) {
      *row = sum_.rows.add({stack, context});
      for (auto& column : sum_.weights) column.add(0);
    }
    return *row;
  }

  Profile sum_;
  ProfileBuilder builder_{sum_};
  IdVector<ContextId, Context> stored_contexts_;
  IdVector<LabelSetId, std::vector<Label>> stored_labels_;
  IdVector<EventId, IdVector<ContextId, ContextId>> contexts_;
  LabelSetId profile_labels_{};
  HashMap<std::array<size_t, 3>, ContextId> labelled_contexts_;
  IdVector<StackId, RowId> first_rows_;
  HashMap<std::array<uint32_t, 2>, RowId> other_rows_;
  const ReadOptions& read_options_;
  bool has_waits_;  // which only their labels tell from running, and their threads from idling
  SampleTypeId counts_ = no_id<SampleTypeId>;
  SampleTypeId scaled_counts_ = no_id<SampleTypeId>;
  int64_t scale_step_ = 1000;  // in thousandths: the largest power of ten that divides every scale
};

// Passes a lone profile through, which saves copying it.
class SumOfParts {
 public:
  void add(Profile& part) {
    if (parts_++ == 0) {
      first_ = std::move(part);
      return;
    }
    if (parts_ == 2) merger_.add(std::exchange(first_, {}));
    try {
      merger_.add(part);
    } catch (const Error& error) {
      throw error.with_advice(
          fmt::format("{} leaves some of a store's profiles out", Option::where));
    }
  }
  Profile finish() && { return parts_ == 1 ? std::move(first_) : std::move(merger_).finish(); }

 private:
  size_t parts_ = 0;
  Profile first_;
  ProfileMerger merger_;
};

std::string name_in_store(const Store& store, const StoredProfile& profile) {
  return fmt::format("{} ({:.12} in {})", profile.facts.source, profile.facts.id, store.path());
}

// Scales that fit one by one may still overflow in a sum.
void add_stored(BatchAggregator& sum, const Store& store, const StoredProfile& profile,
                const StoredSampleTable& samples, const ProfileLabels& labels) {
  try {
    sum.add(profile, samples, labels);
  } catch (const WeightOverflow& overflow) {
    throw Error::in_file(name_in_store(store, profile), overflow.cause())
        .with_advice(fmt::format("`fleet relabel` can lower a scale, and {} leaves profiles out",
                                 Option::where));
  }
}

struct ReadingPlan {
  std::vector<BatchChoice> batches;
  std::vector<CatalogEntry> profiles;
  bool is_scaled = false;
};

ReadingPlan plan_reading(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                         Diagnostics& diagnostics) {
  std::vector<CatalogEntry> profiles = require_profiles(store, filter);
  const bool is_scaled = has_scaled_profile(profiles);
  profiles = profiles_for_view(store, std::move(profiles), choice, diagnostics);
  ReadingPlan plan{group_by_batch(profiles), std::move(profiles), is_scaled};
  std::set<std::string> days;
  for (const BatchChoice& chosen : plan.batches) days.insert(chosen.batch.day);
  if (plan.batches.size() > batches_worth_compacting + days.size()) {
    diagnostics.note("this store is in many pieces; `proflens fleet compact` makes it faster");
  }
  return plan;
}

Detail detail_for(const ReadOptions& read_options) {
  return read_options.addresses ? Detail::addresses : Detail::functions;
}

// For how long the profiles of each service, and each value of one more label, were recorded. A
// service's cost is the mean of its profiles, and the costs of services add up.
class RecordedTimes {
 public:
  // `by` is empty unless it is a label of profiles.
  explicit RecordedTimes(std::string by) : keys_{std::string(service_label), std::move(by)} {}

  // Only those that tell these apart.
  ProfileLabels labels_of(const ProfileFacts& facts) const {
    ProfileLabels labels = labels_with_times(facts);
    std::erase_if(labels,
                  [&](const auto& label) { return std::ranges::count(keys_, label.first) == 0; });
    return labels;
  }

  void add(const StoredProfile& profile) {
    ProfileLabels labels = labels_of(profile.facts);
    const std::scoped_lock lock(adding_);
    nanoseconds_[{labels[keys_[0]], labels[keys_[1]]}] += profile.metadata.duration_ns;
    if (profile.metadata.duration_ns == 0) ++unknown_;
  }

  void weigh(Profile& sum, const std::string& store, Diagnostics& diagnostics) const {
    if (unknown_ > 0 || !is_cpu_time(shown_sample_type(sum))) {
      diagnostics.note(fmt::format(
          "{}: these are sums, which grow with the number of profiles; average cores take CPU "
          "time{}",
          store,
          unknown_ > 0 ? fmt::format(" and durations, which {} of the profiles lack", unknown_)
                       : ""));
      return;
    }
    weigh_in_cores(sum, [&](const Context& context) {
      // A sample may have a label of the name that its profile lacks.
      const std::array<std::string, 2> values{label_value(sum, context, keys_[0]),
                                              label_value(sum, context, keys_[1])};
      for (const auto& key : {values, {values[0], ""}, {"", values[1]}, {}}) {
        if (const auto found = nanoseconds_.find(key); found != nanoseconds_.end())
          return static_cast<double>(found->second) / 1e9;
      }
      throw Error::in_file(store, "a sample belongs to none of the profiles");
    });
    const auto service_of = [](const auto& entry) { return entry.first[0]; };
    if (std::ranges::adjacent_find(nanoseconds_, {}, service_of) == nanoseconds_.end()) return;
    sum.sample_types[sum.sample_type].name = own_average_name;
    diagnostics.note(fmt::format("each {} has an average of its own, so they do not add up",
                                 printable(keys_[1])));
  }

 private:
  std::array<std::string, 2> keys_;
  std::map<std::array<std::string, 2>, uint64_t> nanoseconds_;
  size_t unknown_ = 0;
  std::mutex adding_;
};

}  // namespace

Profile sum_profiles(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                     const LabelGrouping& grouping, ReadOptions read_options,
                     Diagnostics& diagnostics) {
  const StoreLock lock = store.lock_for_reading();
  const ReadingPlan plan = plan_reading(store, filter, choice, diagnostics);
  const std::vector<BatchChoice>& batches = plan.batches;

  const bool wants_all_labels = read_options.labels;
  const bool by_profiles = has_label(plan.profiles, grouping.by);
  const bool by_samples = !grouping.by.empty() && !by_profiles && !grouping.is_optional;
  read_options.labels |= by_samples;
  RecordedTimes times(by_profiles ? grouping.by : "");
  const auto labels_of = [&](const ProfileFacts& facts) {
    ProfileLabels labels = by_profiles || by_samples ? times.labels_of(facts) : ProfileLabels();
    if (wants_all_labels) labels.insert(facts.labels.begin(), facts.labels.end());
    return labels;
  };

  const auto sum_batch = [&](size_t index) {
    Batch batch = read_batch(store, batches[index].batch, detail_for(read_options));
    const std::vector<LikeProfiles> groups = group_like_profiles(batch, batches[index].profiles);
    std::vector<Profile> parts;
    for (const LikeProfiles& group : groups) {
      BatchAggregator like(
          &group == &groups.back() ? std::move(batch.tables) : Profile(batch.tables), group,
          read_options, plan.is_scaled);
      for (const StoredProfile* profile : group) {
        add_stored(like, store, *profile, batch.samples, labels_of(profile->facts));
        if (grouping.in_cores) times.add(*profile);
      }
      Profile& part = parts.emplace_back(like.take());
      part.metadata.file = fmt::format("{} in {}", part.metadata.file, store.path());
      select_series(part, choice, read_options, diagnostics);
    }
    return parts;
  };
  SumOfParts sum;
  Progress progress("Reading the store", Progress::Unit::items, batches.size());
  in_order(std::min(store.jobs(), max_batches_in_memory), batches.size(), sum_batch,
           [&](std::vector<Profile>& parts) {
             for (Profile& part : parts) sum.add(part);
             progress.advance(1);
           });
  Profile whole = std::move(sum).finish();
  const auto has_value = [&](const Context& context) {
    return !label_value(whole, context, grouping.by).empty();
  };
  if (by_samples && std::ranges::none_of(whole.contexts, has_value)) {
    throw Error::in_file(store.path(), unknown_key_message(plan.profiles, grouping.by));
  }
  if (grouping.in_cores) {
    state_frame_kinds(whole);
    times.weigh(whole, store.path(), diagnostics);
  }
  return whole;
}

void read_each_profile(Store& store, const ProfileFilter& filter, const SeriesChoice& choice,
                       const ReadOptions& read_options, Diagnostics& diagnostics,
                       const std::function<void(Profile)>& take) {
  const StoreLock lock = store.lock_for_reading();
  const ReadingPlan plan = plan_reading(store, filter, choice, diagnostics);
  const std::vector<BatchChoice>& batches = plan.batches;

  Progress progress("Reading the store", Progress::Unit::items, plan.profiles.size());
  for (const BatchChoice& chosen : batches) {
    const Batch batch = read_batch(store, chosen.batch, detail_for(read_options));
    const auto read_profile = [&](size_t index) {
      Batch single = extract_profile(batch, chosen.profiles[index]);
      const StoredProfile& stored = single.profiles[0];
      BatchAggregator alone(std::move(single.tables), {&stored}, read_options, plan.is_scaled);
      add_stored(alone, store, stored, single.samples,
                 read_options.labels ? stored.facts.labels : ProfileLabels());
      Profile profile = alone.take();
      profile.metadata.file = name_in_store(store, stored);
      profile.metadata.service = label_of(stored.facts, std::string(service_label));
      profile.metadata.benchmark = label_of(stored.facts, std::string(benchmark_label));
      select_series(profile, choice, read_options, diagnostics);
      return profile;
    };
    in_order(store.jobs(), chosen.profiles.size(), read_profile, [&](Profile& profile) {
      take(std::move(profile));
      progress.advance(1);
    });
  }
}

}  // namespace proflens
