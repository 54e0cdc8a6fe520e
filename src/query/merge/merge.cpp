// Adds up sample types, events and rows. What the rows refer to is merged by TableMerger.
#include "query/merge/merge.h"

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "model/flat_profile.h"
#include "model/profile_builder.h"
#include "query/merge/scale.h"
#include "query/merge/table_merger.h"

namespace proflens {
namespace {

// Where a sample type of the sum is in an input.
struct SampleTypeSource {
  SampleTypeId id;
  int64_t factor;
};

std::vector<StackId> stacks_in_order_of_rows(const Profile& profile) {
  std::vector<StackId> stacks;
  std::vector<bool> is_listed(profile.stacks.size());
  for (const Row& row : profile.rows) {
    if (!is_listed[index_of(row.stack)]) stacks.push_back(row.stack);
    is_listed[index_of(row.stack)] = true;
  }
  return stacks;
}

}  // namespace

void add_metadata(ProfileMetadata& sum, const ProfileMetadata& other) {
  sum.is_cut_short |= other.is_cut_short;
  if (sum.format != other.format) sum.format = "mixed";
  if (sum.doc_url.empty()) sum.doc_url = other.doc_url;
  sum.has_stacks |= other.has_stacks;
  sum.has_times &= other.has_times;
  sum.first_time = std::min(sum.first_time, other.first_time);
  sum.duration_ns += other.duration_ns;
  sum.early_ends.add(other.early_ends);
  sum.lost_samples += other.lost_samples;
  sum.lost_in_buffers += other.lost_in_buffers;
  if (sum.wall_clock_ns == 0 ||
      (other.wall_clock_ns != 0 && other.wall_clock_ns < sum.wall_clock_ns)) {
    sum.wall_clock_ns = other.wall_clock_ns;
  }
  if (other.period > sum.period) {
    sum.period = other.period;
    sum.period_sample_type = other.period_sample_type;
  }
}

class ProfileMerger::Sum {
 public:
  Sum() = default;
  explicit Sum(const Profile& first) {
    sum_.metadata = first.metadata;
    sum_.metadata.comments.clear();
    for (const SampleType& sample_type : first.sample_types) builder_.add_sample_type(sample_type);
    sum_.sample_type = first.sample_type;
    copy_tables(first);
  }

  void add(const Profile& other) {
    add_metadata(sum_.metadata, other.metadata);
    copy_tables(other);
  }

  MergedIds add_tables(const Profile& other) {
    const Renumbering<EventId> events(std::max<size_t>(other.events.size(), 1));
    auto [locations, contexts] = tables_.add(other, events);
    std::vector<StackId> all;
    for (const StackId id : other.stacks.ids()) all.push_back(id);
    return {tables_.add_stacks(other.stacks, all, locations), std::move(contexts)};
  }

  Profile take() { return std::move(sum_); }

 private:
  void copy_tables(const Profile& other) {
    const std::vector<SampleTypeSource> sources = match_sample_types(other);
    for (const std::string& comment : other.metadata.comments) {
      if (comments_.insert(comment).second) sum_.metadata.comments.push_back(comment);
    }
    const auto [locations, contexts] = tables_.add(other, copy_events(other, sources));
    const auto stacks = tables_.add_stacks(other.stacks, stacks_in_order_of_rows(other), locations);
    first_rows_.resize(sum_.stacks.size(), no_id<RowId>);
    std::vector<Weight> weights(sources.size());
    for (const RowId id : other.rows.ids()) {
      const Row& row = other.rows[id];
      prefetch_rows_after(id, other, stacks);
      std::ranges::transform(sources, weights.begin(), [&](const SampleTypeSource& source) {
        return multiply_weight(other.weights[source.id][id], source.factor);
      });
      add_row({stacks[row.stack], contexts[row.context], row.first_time}, weights);
    }
  }

  [[gnu::always_inline]] void prefetch_rows_after(RowId id, const Profile& other,
                                                  const Renumbering<StackId>& stacks) const {
    constexpr size_t look_ahead = 8;
    if (index_of(id) + (2 * look_ahead) >= other.rows.size()) return;
    const Row* ahead = &other.rows[id];
    __builtin_prefetch(&first_rows_[stacks[ahead[2 * look_ahead].stack]]);
    const RowId soon = first_rows_[stacks[ahead[look_ahead].stack]];
    if (soon == no_id<RowId>) return;
    __builtin_prefetch(&sum_.rows[soon]);
    for (const auto& column : sum_.weights) __builtin_prefetch(&column[soon]);
  }

  // Most stacks have one context, and need no search for an equal row.
  void add_row(const Row& row, std::span<const Weight> weights) {
    RowId& first = first_rows_[row.stack];
    if (first == no_id<RowId> || sum_.rows[first].context != row.context) {
      if (first == no_id<RowId>) first = id_at<RowId>(sum_.rows.size());
      builder_.add_row(row.stack, row.context, weights, row.first_time);
      return;
    }
    sum_.rows[first].first_time = std::min(sum_.rows[first].first_time, row.first_time);
    for (const SampleTypeId id : sum_.sample_types.ids())
      add_weight(sum_.weights[id][first], weights[index_of(id)]);
  }

  std::vector<SampleTypeSource> match_sample_types(const Profile& other) {
    require_common_sample_type(sum_.sample_types[sum_.sample_type], sum_.metadata.file,
                               other.sample_types[other.sample_type], other.metadata.file);
    std::vector<SampleTypeSource> sources;
    while (sources.size() < sum_.sample_types.size()) {
      const auto id = id_at<SampleTypeId>(sources.size());
      SampleTypeId source = other.sample_type;
      if (id != sum_.sample_type) {
        source = id_at<SampleTypeId>(
            std::ranges::find(other.sample_types, sum_.sample_types[id].name, &SampleType::name) -
            other.sample_types.begin());
      }
      const auto common =
          index_of(source) < other.sample_types.size()
              ? common_sample_type(sum_.sample_types[id], other.sample_types[source])
              : std::nullopt;
      if (!common) {
        drop_sample_type(index_of(id));
        continue;
      }
      scale_weights(sum_, id, common->first_factor);
      sum_.sample_types[id] = common->sample_type;
      sources.push_back({source, common->second_factor});
    }
    return sources;
  }

  void drop_sample_type(size_t index) {
    const auto erase = [index](auto& column) {
      if (!column.empty()) column.erase(column.begin() + static_cast<ptrdiff_t>(index));
    };
    erase(sum_.sample_types);
    erase(sum_.weights);
    for (Event& event : sum_.events) erase(event.filtered_out);
    if (index < index_of(sum_.sample_type))
      sum_.sample_type = id_at<SampleTypeId>(index_of(sum_.sample_type) - 1);
  }

  Renumbering<EventId> copy_events(const Profile& other,
                                   std::span<const SampleTypeSource> sources) {
    return copy_table(other.events, [&](const Event& event) {
      const auto id = id_at<EventId>(std::ranges::find(sum_.events, event.name, &Event::name) -
                                     sum_.events.begin());
      if (index_of(id) == sum_.events.size()) {
        sum_.events.add({.name = event.name,
                         .period_unit = event.period_unit,
                         .is_tracepoint = event.is_tracepoint});
      }
      if (event.filtered_out.empty()) return id;
      auto& filtered_out = sum_.events[id].filtered_out;
      filtered_out.resize(sources.size());
      for (const SampleTypeId sample_type : filtered_out.ids()) {
        const auto [source, factor] = sources[index_of(sample_type)];
        add_weight(filtered_out[sample_type], multiply_weight(event.filtered_out[source], factor));
      }
      return id;
    });
  }

  Profile sum_;
  ProfileBuilder builder_{sum_};
  TableMerger tables_{sum_, builder_};
  IdVector<StackId, RowId> first_rows_;
  HashSet<std::string> comments_;
};

ProfileMerger::ProfileMerger() = default;
ProfileMerger::ProfileMerger(ProfileMerger&& other) noexcept = default;
ProfileMerger& ProfileMerger::operator=(ProfileMerger&& other) noexcept = default;
ProfileMerger::~ProfileMerger() = default;

void ProfileMerger::add(const Profile& profile) {
  if (sum_) {
    sum_->add(profile);
  } else {
    sum_ = std::make_unique<Sum>(profile);
  }
}

MergedIds ProfileMerger::add_tables(const Profile& profile) {
  if (!sum_) sum_ = std::make_unique<Sum>();
  return sum_->add_tables(profile);
}

Profile ProfileMerger::finish() && { return std::exchange(sum_, nullptr)->take(); }

void add_flat_profile(FlatProfile& sum, const FlatProfile& other) {
  const CommonSampleType common =
      require_common_sample_type(sum.sample_type, sum.file, other.sample_type, other.file);
  FlatProfile both{.file = sum.file,
                   .format = sum.format == other.format ? sum.format : "mixed",
                   .sample_type = common.sample_type,
                   .is_cut_short = sum.is_cut_short || other.is_cut_short,
                   .has_self = sum.has_self && other.has_self,
                   .has_inclusive = sum.has_inclusive && other.has_inclusive,
                   .has_calls = sum.has_calls && other.has_calls,
                   .has_nested_calls = sum.has_nested_calls || other.has_nested_calls,
                   .period = std::gcd(sum.period, other.period)};
  FlatProfileBuilder builder(both);
  const auto add = [&](const FlatProfile& part, int64_t unit_factor) {
    // Listings that count samples may have taken them at different rates.
    const int64_t factor = multiply_weight(unit_factor, part.period / both.period);
    add_weight(both.total, multiply_weight(part.total, factor));
    const auto strings = both.strings.intern_all(part.strings);
    const auto entries = copy_table(part.entries, [&](const FlatEntry& entry) {
      const EntryId id =
          builder.entry({strings[entry.name], strings[entry.file], strings[entry.module],
                         entry.line, entry.address, entry.in_kernel});
      add_weight(both.entries[id].self, multiply_weight(entry.self, factor));
      add_weight(both.entries[id].inclusive, multiply_weight(entry.inclusive, factor));
      both.entries[id].knows_inclusive &= entry.knows_inclusive;
      return id;
    });
    for (const auto& [caller, callee, weight] : part.calls) {
      builder.add_call(entries[caller], entries[callee], multiply_weight(weight, factor));
    }
  };
  add(sum, common.first_factor);
  add(other, common.second_factor);
  sum = std::move(both);
}

}  // namespace proflens
