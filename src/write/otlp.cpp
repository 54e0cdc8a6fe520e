#include "write/otlp.h"

#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "base/hash.h"
#include "base/text.h"
#include "model/otlp_fields.h"
#include "write/mapped_module.h"

namespace proflens {
namespace otlp {
namespace {

// A message in the making. A reader takes an absent number for 0.
class Fields {
 public:
  template <class Number>
  Fields& number(uint32_t field, Number value) {
    if (value != Number{}) writer().add_uint64(field, static_cast<uint64_t>(value));
    return *this;
  }
  Fields& bytes(uint32_t field, std::string_view value) {
    writer().add_bytes(field, value.data(), value.size());
    return *this;
  }
  Fields& message(uint32_t field, const Fields& value) { return bytes(field, value.text()); }
  Fields& packed(uint32_t field, const std::vector<uint64_t>& values) {
    writer().add_packed_uint64(field, values.begin(), values.end());
    return *this;
  }
  protozero::pbf_writer writer() { return protozero::pbf_writer(text_); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class DictionaryEncoder {
 public:
  explicit DictionaryEncoder(const Profile& profile) : profile_(profile) {}

  uint64_t string(std::string_view text) { return entry(dictionary::strings, as_utf8(text)); }

  static Fields value_of(std::string_view text, int64_t number) {
    Fields value;
    if (text.empty()) value.writer().add_int64(any_value::integer, number);
    return text.empty() ? value : value.bytes(any_value::string, as_utf8(text));
  }

  uint64_t attribute(std::string_view key, std::string_view text, int64_t number = 0,
                     std::string_view unit = {}) {
    Fields fields;
    fields.number(attribute::key, string(key)).message(attribute::value, value_of(text, number));
    return entry(dictionary::attributes, fields.number(attribute::unit, string(unit)).text());
  }

  uint64_t stack(StackId id) {
    if (const auto known = stacks_.find(id); known != stacks_.end()) return known->second;
    std::vector<uint64_t> indexes;
    for (const LocationId at : profile_.stacks[id]) indexes.push_back(location(at));
    return stacks_[id] =
               entry(dictionary::stacks, Fields().packed(stack::locations, indexes).text());
  }

  Fields finish() const {
    Fields fields;
    for (uint32_t table = dictionary::mappings; table < tables_.size(); ++table) {
      for (size_t at = 0; at < tables_[table].size(); ++at) {
        fields.bytes(table, tables_[table][id_at<StringId>(at)]);
      }
    }
    return fields;
  }

 private:
  // Each table starts with an empty entry and has no two alike, just as a pool of strings.
  uint64_t entry(dictionary::Field table, std::string_view bytes) {
    return index_of(tables_[table].intern(bytes));
  }

  uint64_t mapping(MappingId id) {
    const Mapping& mapped = profile_.mappings[id];
    if (mapped.module == unknown_module) return 0;
    const Module& module = profile_.modules[mapped.module];
    Fields fields;
    fields.number(mapping::start, mapped.start).number(mapping::limit, mapped.end);
    fields.number(mapping::file_offset, mapped.file_offset);
    fields.number(mapping::filename, string(mapping_file_name(module)));
    if (!module.build_id.empty()) {
      fields.packed(mapping::attributes, {attribute(key::build_id, module.build_id)});
    }
    return entry(dictionary::mappings, fields.text());
  }

  uint64_t function(const Frame& frame) {
    const Function& named = profile_.functions[frame.function];
    Fields fields;
    fields.number(function::name, string(profile_.strings[named.name]));
    fields.number(function::system_name, string(profile_.strings[named.system_name]));
    fields.number(function::filename,
                  string(profile_.strings[frame.file == StringId{} ? named.file : frame.file]));
    return entry(dictionary::functions, fields.number(function::start_line, named.line).text());
  }

  uint64_t location(LocationId id) {
    if (const auto known = locations_.find(id); known != locations_.end()) return known->second;
    const Location& at = profile_.locations[id];
    const Module& module = profile_.modules[profile_.mappings[at.mapping].module];
    Fields fields;
    fields.number(location::mapping, mapping(at.mapping)).number(location::address, at.address);
    const bool may_be_named = !is_other_file_at_path(module);  // later, by a reader
    for (const Frame& frame : profile_.frames_of(id)) {
      if (may_be_named && at.frame_count == 1 &&
          profile_.functions[frame.function].is_placeholder())
        continue;
      fields.message(location::lines, Fields()
                                          .number(line::function, function(frame))
                                          .number(line::line, frame.line)
                                          .number(line::column, uint32_t{frame.column}));
    }
    if (at.mode == CpuMode::kernel) {
      fields.packed(location::attributes, {attribute(key::frame_type, "kernel")});
    }
    return locations_[id] = entry(dictionary::locations, fields.text());
  }

  const Profile& profile_;
  std::array<StringPool, dictionary::stacks + 1> tables_;
  HashMap<StackId, uint64_t> stacks_;
  HashMap<LocationId, uint64_t> locations_;
};

class DataEncoder {
 public:
  explicit DataEncoder(const Profile& profile)
      : profile_(profile), dictionary_(profile), samples_of_row_(profile.rows.size()) {
    for (const TimedSample& sample : profile.samples)
      samples_of_row_[sample.row].push_back(&sample);
  }

  std::string run() && {
    std::map<int32_t, std::vector<RowId>> by_process;
    for (const RowId row : profile_.rows.ids())
      by_process[profile_.context_of(row).pid].push_back(row);
    if (by_process.empty()) by_process[-1];
    Fields data;
    for (const auto& [pid, rows] : by_process)
      data.message(data::resource_profiles, resource_of(pid, rows));
    return data.message(data::dictionary, dictionary_.finish()).text();
  }

 private:
  static Fields pair_of(std::string_view key, std::string_view text, int64_t number = 0) {
    return Fields()
        .bytes(key_value::key, key)
        .message(key_value::value, DictionaryEncoder::value_of(text, number));
  }

  Fields resource_of(int32_t pid, const std::vector<RowId>& rows) {
    Fields scoped;
    const std::string& shown = profile_.sample_types[profile_.sample_type].name;
    scoped.message(scope_profiles::scope,
                   Fields()
                       .bytes(scope::name, "proflens")
                       .message(scope::attributes, pair_of(key::default_sample_type, shown)));
    for (const SampleTypeId type : profile_.sample_types.ids()) {
      scoped.message(scope_profiles::profiles, profile_of(type, rows));
    }
    Fields process;
    if (pid >= 0) process.message(resource::attributes, pair_of(key::pid, "", pid));
    return Fields()
        .message(resource_profiles::resource, process)
        .message(resource_profiles::scope_profiles, scoped);
  }

  Fields value_type_of(const SampleType& type) {
    Fields fields;
    fields.number(value_type::type, dictionary_.string(type.name));
    return fields.number(value_type::unit, dictionary_.string(scaled_unit_text(type)));
  }

  Fields profile_of(SampleTypeId type, const std::vector<RowId>& rows) {
    const ProfileMetadata& metadata = profile_.metadata;
    Fields fields;
    fields.message(profile::sample_type, value_type_of(profile_.sample_types[type]));
    for (const RowId row : rows)
      fields.message(profile::samples, sample_of(row, profile_.weights[type][row]));
    fields.writer().add_fixed64(profile::time, since_1970(metadata.first_time));
    // The last timestamp must lie before the end.
    fields.number(profile::duration, metadata.duration_ns + (profile_.samples.empty() ? 0 : 1));
    if (!metadata.period_sample_type.name.empty() && metadata.period > 0) {
      fields.message(profile::period_type, value_type_of(metadata.period_sample_type));
      fields.number(profile::period, metadata.period);
    }
    return fields;
  }

  // Without a date, times stay on the samples' own clock.
  uint64_t since_1970(uint64_t time) const {
    const ProfileMetadata& metadata = profile_.metadata;
    return metadata.wall_clock_ns > 0 ? time - metadata.first_time + metadata.wall_clock_ns : time;
  }

  const std::vector<uint64_t>& attributes_of(ContextId id) {
    const auto [entry, is_new] = attributes_.try_emplace(id);
    if (!is_new) return entry->second;
    const Context& context = profile_.contexts[id];
    const StringPool& strings = profile_.strings;
    HashSet<std::string_view> keys;  // a sample may have each only once
    if (context.pid >= 0) keys.insert(key::pid);
    const auto add = [&, &indexes = entry->second](std::string_view key, std::string_view text,
                                                   int64_t number, std::string_view unit) {
      if (keys.insert(key).second)
        indexes.push_back(dictionary_.attribute(key, text, number, unit));
    };
    if (context.comm != StringId{}) add(key::thread_name, strings[context.comm], 0, "");
    if (context.tid >= 0) add(key::tid, "", context.tid, "");
    if (context.cpu >= 0) add(key::cpu, "", context.cpu, "");
    for (const Label& label : profile_.label_sets[context.labels]) {
      add(strings[label.key], strings[label.text], label.number, strings[label.unit]);
    }
    return entry->second;
  }

  // Single samples have the weights of one sample type. Those of another are shared out evenly.
  Fields sample_of(RowId row, Weight weight) {
    const std::vector<const TimedSample*>& samples = samples_of_row_[row];
    Weight timed = 0;
    for (const TimedSample* sample : samples) add_weight(timed, sample->weight);
    std::vector<uint64_t> values;
    std::vector<uint64_t> times;
    const bool is_theirs = timed == weight;
    for (const TimedSample* sample : samples) {
      const Weight value =
          is_theirs ? sample->weight : weight / static_cast<Weight>(samples.size() - values.size());
      values.push_back(value);
      times.push_back(since_1970(sample->time));
      weight -= value;
    }
    if (samples.empty()) values.push_back(weight);
    Fields fields;
    fields.number(sample::stack, dictionary_.stack(profile_.rows[row].stack));
    fields.packed(sample::attributes, attributes_of(profile_.rows[row].context));
    fields.packed(sample::values, values);
    fields.writer().add_packed_fixed64(sample::timestamps, times.begin(), times.end());
    return fields;
  }

  const Profile& profile_;
  DictionaryEncoder dictionary_;
  IdVector<RowId, std::vector<const TimedSample*>> samples_of_row_;
  HashMap<ContextId, std::vector<uint64_t>> attributes_;
};

}  // namespace
}  // namespace otlp

void write_otlp(Output& out, const Profile& profile, unsigned /*jobs*/) {
  out.write(otlp::DataEncoder(profile).run());
}

}  // namespace proflens
