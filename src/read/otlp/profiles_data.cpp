// A ProfilesData is a tree, resource > scope > profile > sample, whose leaves point into one
// dictionary. A profile has one sample type; a sample is a stack with values, timestamps, or both.
#include "read/otlp/profiles_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "read/input_limits.h"
#include "read/otlp/dictionary.h"

namespace proflens::otlp {
namespace {

struct SampleFields {
  uint64_t attributes = sample::attributes;
  uint64_t link = sample::link;
  uint64_t values = sample::values;
};
constexpr SampleFields sample_fields_before_1_10{.attributes = 3, .link = 4, .values = 2};

// Files state no version, and 1.10 gave a sample's fields other numbers. Nothing if this sample
// reads well either way.
std::optional<bool> is_before_1_10(const SplitMessage& fields, size_t attribute_count) {
  if (fields.has_bytes(3)) return true;  // a link is never packed
  if (fields.has_bytes(4)) return false;
  const std::vector<uint64_t> second = fields.integers(2);
  if (std::ranges::any_of(second, [&](uint64_t index) { return index >= attribute_count; }))
    return true;
  const size_t times = fields.fixed_integers(sample::timestamps).size();
  if (times > 0 && !second.empty() && second.size() != times) return false;
  if (times == 0 && !fields.has(4) && !second.empty()) return true;  // else it would weigh nothing
  return std::nullopt;
}

// Version 1.8 had a field of comments, so its later ones are one higher.
bool is_version_1_8(const SplitMessage& fields) {
  return fields.has_bytes(profile::id + 1) || fields.has(profile::attributes + 1) ||
         (fields.has_bytes(profile::payload) && !fields.has_bytes(profile::payload_format));
}

struct Observations {
  uint64_t stack = 0;
  std::vector<uint64_t> attributes;
  uint64_t link = 0;
  std::vector<uint64_t> values;
  std::vector<uint64_t> times;

  // The same samples, in a profile of another sample type.
  bool is_twin_of(const Observations& other) const {
    return stack == other.stack && attributes == other.attributes && times == other.times &&
           values.size() == other.values.size();
  }
};

struct TypedProfile {
  SplitMessage fields;
  std::string name;
  std::string unit;
  std::vector<Observations> samples;

  bool counts_samples() const { return name == "samples" && unit == "count"; }
};

}  // namespace

class ProfilesData::Decoder {
 public:
  Decoder(ProfilesData& whole, const SplitMessage& data, bool is_from_json)
      : whole_(whole),
        stream_(whole.stream_),
        dictionary_(data.message(data::dictionary), stream_),
        is_from_json_(is_from_json) {
    if (data.all_bytes(data::dictionary).size() > 1) {
      throw Malformed(
          "it has several dictionaries; messages in a row need their lengths before them");
    }
    if (!data.has(data::dictionary)) {
      throw Malformed(
          "it has no dictionary: it is cut short, holds traces, metrics or logs, or has the "
          "profiles of OTLP 1.6 or earlier, which are not read");
    }
    if (!data.has(data::resource_profiles))
      throw Malformed("it has no profiles; it may be cut short");
  }

  void add_resource(const SplitMessage& fields) {
    std::vector<Label> labels;
    for (const std::string_view pair :
         fields.message(resource_profiles::resource).all_bytes(resource::attributes)) {
      labels.push_back(dictionary_.label_of(SplitMessage(pair)));
    }
    for (const std::string_view scope : fields.all_bytes(resource_profiles::scope_profiles)) {
      add_scope(SplitMessage(scope), labels);
    }
  }

 private:
  SampleFields sample_fields_of(const SplitMessage& fields,
                                const std::vector<std::string_view>& samples) {
    if (is_from_json_) return {};
    if (is_version_1_8(fields)) return sample_fields_before_1_10;
    for (const std::string_view bytes : samples) {
      if (const auto is_old =
              is_before_1_10(SplitMessage(bytes), dictionary_.size_of(dictionary::attributes))) {
        was_old_ = *is_old;
        break;
      }
    }
    return was_old_ ? sample_fields_before_1_10 : SampleFields{};
  }

  TypedProfile read_profile(std::string_view bytes) {
    TypedProfile read{SplitMessage(bytes)};
    const std::vector<std::string_view> samples = read.fields.all_bytes(profile::samples);
    if (!samples.empty() && dictionary_.size_of(dictionary::stacks) == 0) {
      throw Malformed(
          "it has no table of stacks, as in OTLP 1.7, which is not read; 1.8 to 1.11 are");
    }
    const SplitMessage type = read.fields.message(profile::sample_type);
    read.name = dictionary_.text(type.integer(value_type::type));
    read.unit = dictionary_.text(type.integer(value_type::unit));
    if (read.name.empty()) read.name = "samples";
    if (read.unit.empty()) read.unit = "count";
    const SampleFields numbers = sample_fields_of(read.fields, samples);
    for (const std::string_view sample_bytes : samples) {
      const SplitMessage fields(sample_bytes);
      Observations sample{fields.integer(sample::stack), fields.integers(numbers.attributes),
                          fields.integer(numbers.link), fields.integers(numbers.values),
                          fields.fixed_integers(sample::timestamps)};
      if (sample.values.empty()) sample.values.assign(sample.times.size(), 1);
      // Some writers give one value for all of a sample's timestamps: their number, or their sum.
      if (sample.values.size() == 1 && sample.times.size() > 1) spread_value(sample);
      if (sample.values.empty() ||
          (!sample.times.empty() && sample.values.size() != sample.times.size())) {
        throw Malformed(fmt::format(
            "a sample has {} values and {} timestamps, unlike those of OTLP 1.8 to 1.11",
            sample.values.size(), sample.times.size()));
      }
      read.samples.push_back(std::move(sample));
    }
    return read;
  }

  static void spread_value(Observations& sample) {
    const auto sum = static_cast<int64_t>(sample.values.front());
    const int64_t count = std::ssize(sample.times);
    sample.values.assign(count, sum / count);
    sample.values.front() += sum % count;
  }

  // pprof's sample types become profiles with the same samples, of which one may count them.
  void add_scope(const SplitMessage& fields, const std::vector<Label>& labels) {
    std::string_view preferred;
    for (const std::string_view pair :
         fields.message(scope_profiles::scope).all_bytes(scope::attributes)) {
      const Label label = dictionary_.label_of(SplitMessage(pair));
      const StringPool& strings = stream_.profile().strings;
      if (strings[label.key] == key::default_sample_type) preferred = strings[label.text];
    }
    std::vector<TypedProfile> profiles;
    for (const std::string_view bytes : fields.all_bytes(scope_profiles::profiles)) {
      profiles.push_back(read_profile(bytes));
    }
    const auto counts = std::ranges::find_if(profiles, &TypedProfile::counts_samples);
    const auto is_counted = [&](const TypedProfile& other) {
      return counts != profiles.end() && !other.counts_samples() &&
             std::ranges::equal(other.samples, counts->samples, &Observations::is_twin_of);
    };
    const bool counts_others = preferred != "samples" && std::ranges::any_of(profiles, is_counted);
    for (const TypedProfile& each : profiles) {
      if (counts_others && &each == &*counts) continue;
      add_profile(each, is_counted(each) ? &*counts : nullptr, each.name == preferred, labels);
    }
  }

  // Samples that were taken by a clock stand for its period each.
  std::pair<EventId, Weight> event_and_factor(const TypedProfile& read, bool is_preferred) {
    std::string name = read.name;
    std::string unit = read.unit;
    Weight factor = 1;
    const SplitMessage period_type = read.fields.message(profile::period_type);
    const std::string_view period_name = dictionary_.text(period_type.integer(value_type::type));
    const std::string_view period_unit = dictionary_.text(period_type.integer(value_type::unit));
    const auto period = static_cast<Weight>(read.fields.integer(profile::period));
    if (read.counts_samples() && !is_preferred && period > 0 && !period_name.empty() &&
        find_scaled_unit(period_unit)) {
      name = period_name;
      unit = period_unit;
      factor = period;
    }
    const int rank = is_preferred ? 0 : name == "cpu" ? 1 : name == "samples" ? 2 : 3;
    EventId event = stream_.event(name, unit, rank);
    if (stream_.profile().events[event].period_unit != unit) {
      event = stream_.event(fmt::format("{}-{}", name, unit), unit, rank);
    }
    return {event, factor};
  }

  SampleSource source_of(const Observations& sample, const std::vector<Label>& inherited) {
    SampleSource source;
    const auto add = [&](const Label& label) {
      const std::string_view name = stream_.profile().strings[label.key];
      if (name.empty()) return;
      const auto number =
          static_cast<int32_t>(label.text == StringId{} ? label.number & INT32_MAX : -1);
      if (name == key::pid) source.pid = number;
      if (name == key::tid) source.tid = number;
      if (name == key::cpu) source.cpu = number;
      if (name == key::thread_name) source.thread_name = label.text;
      if (stream_.read_options().labels) source.labels.push_back(label);
    };
    for (const Label& label : inherited) add(label);
    for (const uint64_t index : sample.attributes) add(dictionary_.attribute(index));
    if (sample.link == 0 || !stream_.read_options().labels) return source;
    const SplitMessage ids = dictionary_.link(sample.link);
    for (const auto& [name, field] :
         {std::pair{"trace_id", link::trace_id}, {"span_id", link::span_id}}) {
      const std::string_view id = ids.bytes(field);
      if (!id.empty())
        add({stream_.intern(name), stream_.intern(is_from_json_ ? std::string(id) : to_hex(id))});
    }
    return source;
  }

  static uint64_t checked_time(uint64_t time) {
    if (time >= limits::time_ns) throw Malformed(time_out_of_range());
    return time;
  }

  void add_profile(const TypedProfile& read, const TypedProfile* counts, bool is_preferred,
                   std::vector<Label> labels) {
    if (read.samples.empty()) return;
    const bool is_1_8 = !is_from_json_ && is_version_1_8(read.fields);
    for (const uint64_t index : read.fields.integers(profile::attributes + (is_1_8 ? 1 : 0))) {
      labels.push_back(dictionary_.attribute(index));
    }
    const uint64_t start = checked_time(read.fields.integer(profile::time));
    whole_.start_ = std::min(whole_.start_, start);
    whole_.end_ =
        std::max(whole_.end_, start + checked_time(read.fields.integer(profile::duration)));
    const auto [event, factor] = event_and_factor(read, is_preferred);
    // async-profiler names its counts of samples after what it sampled.
    const bool is_of_clock = read.name == "cpu" || read.name == "wall";
    if (read.counts_samples() || (counts == nullptr && is_of_clock && read.unit == "count"))
      counts = &read;
    for (size_t index = 0; index < read.samples.size(); ++index) {
      const Observations& sample = read.samples[index];
      const StackId stack = dictionary_.stack(sample.stack);
      const ContextId context = stream_.context(event, source_of(sample, labels));
      whole_.has_times_ |= !sample.times.empty();
      for (size_t at = 0; at < sample.values.size(); ++at) {
        stream_.add({.stack = stack,
                     .context = context,
                     .weight = multiply_weight(static_cast<Weight>(sample.values[at]), factor),
                     .time = sample.times.empty() ? start : checked_time(sample.times[at]),
                     .count = counts != nullptr
                                  ? static_cast<Weight>(counts->samples[index].values[at])
                                  : 1});
      }
    }
  }

  ProfilesData& whole_;
  SampleStream& stream_;
  Dictionary dictionary_;
  bool is_from_json_;
  bool was_old_ = false;  // as the latest sample that could tell
};

void ProfilesData::add(std::string_view bytes, bool is_from_json) {
  const SplitMessage data(bytes);
  Decoder decoder(*this, data, is_from_json);
  for (const std::string_view resource : data.all_bytes(data::resource_profiles)) {
    decoder.add_resource(SplitMessage(resource));
  }
}

Profile ProfilesData::finish() && {
  Profile profile = with_only_event_as_sample_type(std::move(stream_).finish());
  ProfileMetadata& metadata = profile.metadata;
  metadata.has_times = has_times_;
  metadata.wall_clock_ns = static_cast<int64_t>(metadata.first_time);
  if (!has_times_ && start_ <= end_) metadata.duration_ns = end_ - start_;
  return profile;
}

}  // namespace proflens::otlp
