// Only what a row refers to is written. Ids are given in the order of first use.
#include "write/pprof.h"

#include <protozero/pbf_writer.hpp>

#include "base/hash.h"
#include "base/text.h"
#include "io/compression.h"
#include "model/pprof_fields.h"
#include "model/sample_type.h"
#include "write/mapped_module.h"

namespace proflens {
namespace pprof {
namespace {

using protozero::pbf_writer;

// A reader takes an absent number for 0.
template <class Number>
void add_number(pbf_writer& message, uint32_t field, Number value) {
  if (value != Number{}) message.add_uint64(field, static_cast<uint64_t>(value));
}

class Encoder {
 public:
  explicit Encoder(const Profile& profile)
      : profile_(profile),
        location_ids_(profile.locations.size()),
        mapping_uses_(profile.mappings.size()),
        has_names_(profile.modules.size()) {
    for (const Function& function : profile.functions) {
      if (function.resolved) has_names_[function.module] = 1;
    }
  }

  std::string run() && {
    for (const SampleType& sample_type : profile_.sample_types)
      add_value_type(profile::sample_type, sample_type);
    for (const RowId row : profile_.rows.ids()) add_sample(row);
    for (const LocationId id : locations_) add_location(id);
    const MappingId main = main_mapping();
    if (main != unknown_mapping) add_mapping(main);
    for (const MappingId id : profile_.mappings.ids()) {
      if (id != main && id != unknown_mapping && mapping_uses_[id].locations > 0) add_mapping(id);
    }
    for (size_t index = 0; index < functions_.size(); ++index) add_function(index);
    add_header();
    for (size_t index = 0; index < strings_.size(); ++index) {
      const std::string_view text = strings_[id_at<StringId>(index)];
      // proto3 allows only UTF-8, so other bytes become U+FFFD.
      root_.add_string(profile::string_table, as_utf8(text));
    }
    return std::move(bytes_);
  }

 private:
  struct MappingUse {
    size_t locations = 0;
    bool has_functions = false;
    bool has_lines = false;
    bool has_inlines = false;
  };
  // A pprof function has one file, and the lines of ours may lie in several.
  struct FunctionInFile {
    FunctionId function;
    StringId file;
    bool operator==(const FunctionInFile&) const = default;
  };

  StringId string(StringId id) { return strings_.intern(profile_.strings[id]); }

  void add_value_type(profile::Field field, const SampleType& sample_type) {
    pbf_writer message(root_, field);
    message.add_uint64(value_type::type, index_of(strings_.intern(sample_type.name)));
    add_number(message, value_type::unit, strings_.intern(scaled_unit_text(sample_type)));
  }

  void add_sample(RowId row) {
    pbf_writer message(root_, profile::sample);
    const Stack stack = profile_.stack_of(row);
    packed_.resize(std::max(packed_.size(), stack.size() * protozero::max_varint_length));
    char* next = packed_.data();
    for (const LocationId id : stack) {
      if (location_ids_[id] == 0) {
        locations_.push_back(id);
        location_ids_[id] = static_cast<uint32_t>(locations_.size());
      }
      next += protozero::add_varint_to_buffer(next, location_ids_[id]);
    }
    if (!stack.empty())
      message.add_bytes(sample::location_id, packed_.data(), next - packed_.data());
    values_.clear();
    for (const auto& column : profile_.weights) values_.push_back(column[row]);
    message.add_packed_int64(sample::value, values_.begin(), values_.end());
    for (const Label& added : profile_.label_sets[profile_.context_of(row).labels]) {
      pbf_writer part(message, sample::label);
      part.add_uint64(label::key, index_of(string(added.key)));
      add_number(part, label::str, string(added.text));
      add_number(part, label::num, added.number);
      add_number(part, label::num_unit, string(added.unit));
    }
  }

  void add_location(LocationId id) {
    const Location& added = profile_.locations[id];
    pbf_writer message(root_, profile::location);
    add_number(message, location::id, location_ids_[id]);
    add_number(message, location::mapping_id, added.mapping);
    add_number(message, location::address, added.address);
    MappingUse& use = mapping_uses_[added.mapping];
    ++use.locations;
    use.has_inlines |= added.frame_count > 1;
    for (const Frame& frame : profile_.frames_of(id)) {
      const Function& named = profile_.functions[frame.function];
      // pprof names such an address after its module, and may yet find its symbol. It looks for
      // none in a module that has some.
      const bool is_left_out =
          named.is_placeholder() || (!named.resolved && has_names_[named.module] == 0);
      if (is_left_out && added.frame_count == 1) continue;
      use.has_functions = true;
      use.has_lines |= frame.line != 0;
      const FunctionInFile key{frame.function, frame.file == StringId{} ? named.file : frame.file};
      const auto [entry, is_new] = function_ids_.try_emplace(key, functions_.size() + 1);
      if (is_new) functions_.push_back(key);
      pbf_writer part(message, location::line);
      add_number(part, line::function_id, entry->second);
      add_number(part, line::line, frame.line);
      add_number(part, line::column, frame.column);
    }
    add_number(message, location::is_folded,
               added.frame_count > 0 && profile_.frames_of(id).back().is_folded);
  }

  // pprof takes the first mapping for the program's.
  MappingId main_mapping() const {
    if (profile_.metadata.format == "pprof" && profile_.mappings.size() > 1) return MappingId{1};
    MappingId main = unknown_mapping;
    size_t most = 0;
    for (const MappingId id : profile_.mappings.ids()) {
      const Module& module = profile_.modules[profile_.mappings[id].module];
      if (kind_of_code_in(module) != FrameKind::program) continue;
      if (mapping_uses_[id].locations <= most) continue;
      main = id;
      most = mapping_uses_[id].locations;
    }
    return main;
  }

  void add_mapping(MappingId id) {
    const MappingUse& use = mapping_uses_[id];
    const Mapping& added = profile_.mappings[id];
    pbf_writer message(root_, profile::mapping);
    add_number(message, mapping::id, id);
    add_number(message, mapping::memory_start, added.start);
    add_number(message, mapping::memory_limit, added.end);
    add_number(message, mapping::file_offset, added.file_offset);
    const Module& module = profile_.modules[added.module];
    add_number(message, mapping::filename, strings_.intern(mapping_file_name(module)));
    add_number(message, mapping::build_id, strings_.intern(module.build_id));
    add_number(message, mapping::has_functions, use.has_functions || is_other_file_at_path(module));
    add_number(message, mapping::has_filenames, use.has_lines);
    add_number(message, mapping::has_line_numbers, use.has_lines);
    add_number(message, mapping::has_inline_frames, use.has_inlines);
  }

  void add_function(size_t index) {
    const Function& added = profile_.functions[functions_[index].function];
    pbf_writer message(root_, profile::function);
    add_number(message, function::id, index + 1);
    add_number(message, function::name, string(added.name));
    add_number(message, function::system_name, string(added.system_name));
    add_number(message, function::filename, string(functions_[index].file));
    add_number(message, function::start_line, added.line);
  }

  void add_header() {
    const ProfileMetadata& metadata = profile_.metadata;
    add_number(root_, profile::time_nanos, metadata.wall_clock_ns);
    add_number(root_, profile::duration_nanos, metadata.duration_ns);
    // pprof merges only profiles whose periods are of one type, and fails on one that has none.
    add_value_type(profile::period_type, metadata.period_sample_type.name.empty()
                                             ? profile_.sample_types[profile_.sample_type]
                                             : metadata.period_sample_type);
    add_number(root_, profile::period, metadata.period);
    for (const std::string& comment : metadata.comments) {
      add_number(root_, profile::comment, strings_.intern(comment));
    }
    if (metadata.early_ends.count > 0) {
      add_number(root_, profile::comment, strings_.intern(metadata.early_ends.text()));
    }
    if (metadata.lost_samples > 0) {
      add_number(
          root_, profile::comment,
          strings_.intern(std::to_string(metadata.lost_samples).append(lost_samples_comment)));
    }
    add_number(root_, profile::doc_url, strings_.intern(metadata.doc_url));
    add_number(root_, profile::default_sample_type,
               strings_.intern(profile_.sample_types[profile_.sample_type].name));
  }

  const Profile& profile_;
  std::string bytes_;
  pbf_writer root_{bytes_};
  StringPool strings_;
  IdVector<LocationId, uint32_t> location_ids_;  // 0 until it is used
  std::vector<LocationId> locations_;
  IdVector<MappingId, MappingUse> mapping_uses_;
  IdVector<ModuleId, uint8_t> has_names_;
  HashMap<FunctionInFile, size_t> function_ids_;
  std::vector<FunctionInFile> functions_;
  std::string packed_;
  std::vector<Weight> values_;
};

}  // namespace
}  // namespace pprof

void write_pprof(Output& out, const Profile& profile) {
  constexpr int level = 2;  // higher ones take much longer and gain little on lists of ids
  out.write(gzip_compress(pprof::Encoder(profile).run(), level));
}

}  // namespace proflens
