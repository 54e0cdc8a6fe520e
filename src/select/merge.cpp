// Each table of an input is copied in its own order, and an entry that is already there is reused.
// Ids therefore follow first appearance, which is why grouping the inputs changes nothing.
#include "select/merge.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/hash.h"
#include "model/profile_builder.h"
#include "select/renumbering.h"
#include "select/scale.h"

namespace proflens {
namespace {

// Where a measure of the sum is in an input.
struct MeasureSource {
  MeasureId id;
  int64_t factor;
};

}  // namespace

void add_origin(Origin& sum, const Origin& other) {
  if (sum.format != other.format) sum.format = "mixed";
  sum.has_stacks |= other.has_stacks;
  sum.has_times &= other.has_times;
  sum.first_time = std::min(sum.first_time, other.first_time);
  sum.duration_ns += other.duration_ns;
  sum.lost_samples += other.lost_samples;
  if (sum.wall_clock_ns == 0 ||
      (other.wall_clock_ns != 0 && other.wall_clock_ns < sum.wall_clock_ns)) {
    sum.wall_clock_ns = other.wall_clock_ns;
  }
  if (other.period > sum.period) {
    sum.period = other.period;
    sum.period_measure = other.period_measure;
  }
}

class ProfileMerger::Sum {
 public:
  Sum() = default;
  explicit Sum(const Profile& first) {
    sum_.origin = first.origin;
    sum_.origin.comments.clear();
    for (const Measure& measure : first.measures) builder_.add_measure(measure);
    sum_.measure = first.measure;
    copy_tables(first);
  }

  void add(const Profile& other) {
    add_origin(sum_.origin, other.origin);
    copy_tables(other);
  }

  MergedIds add_tables(const Profile& other) {
    const auto strings = copy_strings(other.strings, sum_.strings);
    const auto locations = copy_locations(other, strings);
    const Renumbering<EventId> events(std::max<size_t>(other.events.size(), 1));
    MergedIds ids{.contexts = copy_contexts(other, strings, events)};
    for (const StackId id : other.stacks.ids())
      ids.stacks.add(copy_stack(other.stacks[id], locations));
    return ids;
  }

  Profile take() { return std::move(sum_); }

 private:
  void copy_tables(const Profile& other) {
    const std::vector<MeasureSource> sources = match_measures(other);
    for (const std::string& comment : other.origin.comments) {
      if (comments_.insert(comment).second) sum_.origin.comments.push_back(comment);
    }
    const auto strings = copy_strings(other.strings, sum_.strings);
    const auto locations = copy_locations(other, strings);
    const auto contexts = copy_contexts(other, strings, copy_events(other, sources));

    Renumbering<StackId> stacks(other.stacks.size(), no_id<StackId>);
    std::vector<Weight> weights(sources.size());
    for (const RowId id : other.rows.ids()) {
      const Row& row = other.rows[id];
      if (stacks[row.stack] == no_id<StackId>) {
        stacks[row.stack] = copy_stack(other.stacks[row.stack], locations);
      }
      std::ranges::transform(sources, weights.begin(), [&](const MeasureSource& source) {
        return multiply_weight(other.weights[source.id][id], source.factor);
      });
      builder_.add_row(stacks[row.stack], contexts[row.context], weights, row.first_time);
    }
  }

  StackId copy_stack(Stack stack, const Renumbering<LocationId>& locations) {
    chain_.resize(stack.size());
    std::ranges::transform(stack, chain_.begin(), [&](LocationId at) { return locations[at]; });
    return sum_.stacks.intern(chain_);
  }

  std::vector<MeasureSource> match_measures(const Profile& other) {
    require_common_measure(sum_.measures[sum_.measure], sum_.origin.file,
                           other.measures[other.measure], other.origin.file);
    std::vector<MeasureSource> sources;
    while (sources.size() < sum_.measures.size()) {
      const auto id = id_at<MeasureId>(sources.size());
      MeasureId source = other.measure;
      if (id != sum_.measure) {
        source = id_at<MeasureId>(
            std::ranges::find(other.measures, sum_.measures[id].name, &Measure::name) -
            other.measures.begin());
      }
      const auto common = index_of(source) < other.measures.size()
                              ? common_measure(sum_.measures[id], other.measures[source])
                              : std::nullopt;
      if (!common) {
        drop_measure(index_of(id));
        continue;
      }
      scale_weights(sum_, id, common->first_factor);
      sum_.measures[id] = common->measure;
      sources.push_back({source, common->second_factor});
    }
    return sources;
  }

  void drop_measure(size_t index) {
    const auto erase = [index](auto& column) {
      if (!column.empty()) column.erase(column.begin() + static_cast<ptrdiff_t>(index));
    };
    erase(sum_.measures);
    erase(sum_.weights);
    for (Event& event : sum_.events) erase(event.filtered_out);
    if (index < index_of(sum_.measure)) sum_.measure = id_at<MeasureId>(index_of(sum_.measure) - 1);
  }

  Renumbering<EventId> copy_events(const Profile& other, std::span<const MeasureSource> sources) {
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
      for (const MeasureId measure : filtered_out.ids()) {
        const auto [source, factor] = sources[index_of(measure)];
        add_weight(filtered_out[measure], multiply_weight(event.filtered_out[source], factor));
      }
      return id;
    });
  }

  MappingId first_place_of(const Mapping& mapping) {
    if (mapping.absolute) {
      const bool is_unknown = mapping.module == unknown_module && mapping.end == 0;
      return is_unknown ? unknown_mapping : builder_.mapping(mapping);
    }
    const auto [entry, is_new] = places_.try_emplace(
        {index_of(mapping.module), mapping.file_offset, mapping.end - mapping.start});
    if (is_new) entry->second = builder_.mapping(mapping);
    return entry->second;
  }

  Renumbering<LocationId> copy_locations(const Profile& other,
                                         const Renumbering<StringId>& strings) {
    const auto modules =
        copy_table(other.modules, [&](const Module& module) { return builder_.module(module); });
    const auto mappings = copy_table(other.mappings, [&](Mapping mapping) {
      mapping.module = modules[mapping.module];
      return first_place_of(mapping);
    });
    function_guesses_.resize(sum_.strings.size(), no_id<FunctionId>);
    const auto functions = copy_table(other.functions, [&](Function function) {
      for (StringId* text : {&function.name, &function.system_name, &function.file}) {
        *text = strings[*text];
      }
      function.module = modules[function.module];
      return function_for(function);
    });
    std::vector<Frame> frames;
    return copy_table(other.locations, [&](Location location) {
      frames.clear();
      for (const Frame& frame :
           std::span(other.frames).subspan(location.first_frame, location.frame_count)) {
        frames.push_back({functions[frame.function], strings[frame.file], frame.line});
      }
      const uint64_t start = other.mappings[location.mapping].start;
      location.mapping = mappings[location.mapping];
      if (location.address != 0) location.address += sum_.mappings[location.mapping].start - start;
      return location_for(location, frames);
    });
  }

  // Nearly all functions and locations have been seen before. One guess finds them at a fraction of
  // the cost of the builder's search, which settles the rest.
  FunctionId function_for(const Function& function) {
    const auto identity = [](const Function& of) {
      return std::tie(of.system_name, of.file, of.module, of.line, of.start, of.resolved);
    };
    FunctionId& guess = function_guesses_[function.name];
    if (guess == no_id<FunctionId> || identity(sum_.functions[guess]) != identity(function)) {
      guess = builder_.function(function);
    }
    return guess;
  }

  LocationId location_for(const Location& location, std::span<const Frame> frames) {
    if (frames.empty()) return builder_.location(location);
    const auto identity = [](const Location& of) {
      return std::tie(of.address, of.mapping, of.generation, of.width, of.mode, of.is_return,
                      of.unwound, of.outside_chain, of.frame_count);
    };
    const auto same_frame = [](const Frame& left, const Frame& right) {
      return left.function == right.function && left.file == right.file && left.line == right.line;
    };
    const auto [entry, is_new] = location_guesses_.try_emplace(static_cast<uint32_t>(hash_words(
        std::array{location.address, (index_of(frames[0].function) << 32) | frames[0].line})));
    LocationId& guess = entry->second;
    if (is_new || identity(sum_.locations[guess]) != identity(location) ||
        !std::equal(frames.begin(), frames.end(), &sum_.frames[sum_.locations[guess].first_frame],
                    same_frame)) {
      guess = builder_.location(location, frames);
    }
    return guess;
  }

  Renumbering<ContextId> copy_contexts(const Profile& other, const Renumbering<StringId>& strings,
                                       const Renumbering<EventId>& events) {
    const auto label_sets = copy_table(other.label_sets, [&](std::vector<Label> labels) {
      for (Label& label : labels) {
        label = {strings[label.key], strings[label.text], label.number, strings[label.unit]};
      }
      return builder_.labels(std::move(labels));
    });
    return copy_table(other.contexts, [&](Context context) {
      for (StringId* text : {&context.comm, &context.last_comm, &context.cgroup}) {
        *text = strings[*text];
      }
      context.event = events[context.event];
      context.labels = label_sets[context.labels];
      return builder_.context(context);
    });
  }

  Profile sum_;
  ProfileBuilder builder_{sum_};
  HashMap<std::array<uint64_t, 3>, MappingId> places_;
  IdVector<StringId, FunctionId> function_guesses_;  // by name
  HashMap<uint32_t, LocationId> location_guesses_;   // by a hash
  HashSet<std::string> comments_;
  std::vector<LocationId> chain_;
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

}  // namespace proflens
