// pprof's profile.proto: turns the tables of a scanned file into a profile.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "elf/demangle.h"
#include "model/pprof_fields.h"
#include "model/profile_builder.h"
#include "model/sample_type.h"
#include "read/format.h"
#include "read/input_limits.h"
#include "read/named_module.h"
#include "read/pprof/scan.h"

namespace proflens {
namespace pprof {
namespace {

class Decoder {
 public:
  Decoder(Scan scan, const ReadOptions& read_options)
      : scan_(std::move(scan)), read_options_(read_options) {}

  Profile run(std::string_view file) && {
    try {
      read_header();
      for_each(profile::mapping, &Decoder::add_mapping);
      functions_.reserve(scan_.messages[profile::function].size());
      profile_.functions.reserve(functions_.capacity());
      function_ids_.reserve(functions_.capacity() + 1);
      profile_.frames.reserve(scan_.first_named_at.size());
      for_each(profile::function, &Decoder::add_function);
      profile_.locations.resize(scan_.first_named_at.size(), {.mapping = no_id<MappingId>});
      for_each(profile::location, &Decoder::add_location);
      add_rows();
    } catch (const protozero::exception&) {
      throw Error::at_offset(file, offset_, "a protobuf field is cut short or damaged");
    } catch (const Malformed& problem) {
      throw Error::at_offset(file, offset_, problem.what());
    }
    return std::move(profile_);
  }

 private:
  enum class EntryIndex : uint32_t {};
  // pprof's functions have no module, and ours do: `id` is that for the module first seen.
  struct FunctionEntry {
    Function function;
    FunctionId id = no_id<FunctionId>;
  };

  static bool is_defined(const Location& location) { return location.mapping != no_id<MappingId>; }

  void for_each(profile::Field field, void (Decoder::*add)(std::string_view)) {
    for (const Message& message : scan_.messages[field]) {
      offset_ = message.offset;
      (this->*add)(message.bytes());
    }
  }

  std::string_view text(uint64_t index) const {
    const auto& table = scan_.messages[profile::string_table];
    if (index < table.size()) return table[index].bytes();
    throw Malformed(fmt::format("string {} is not among the file's {}; it may be cut short", index,
                                table.size()));
  }

  StringId string(uint64_t index) {
    if (index < string_ids_.size() && string_ids_[index] != no_id<StringId>)
      return string_ids_[index];
    const StringId id = profile_.strings.intern(text(index));
    return string_ids_[index] = id;
  }

  SampleType sample_type_of(std::string_view bytes) const {
    const Numbers fields = read_numbers(bytes);
    return sample_type_with_scaled_unit(text(fields[value_type::type]),
                                        text(fields[value_type::unit]));
  }
  void add_sample_type(std::string_view bytes) { builder_.add_sample_type(sample_type_of(bytes)); }
  void set_period(std::string_view bytes) {
    profile_.metadata.period_sample_type = sample_type_of(bytes);
  }

  void read_header() {
    if (!text(0).empty()) throw Malformed("the first string of the table is not empty");
    profile_.strings.reserve(scan_.messages[profile::string_table].size());
    string_ids_.resize(scan_.messages[profile::string_table].size(), no_id<StringId>);
    for_each(profile::sample_type, &Decoder::add_sample_type);
    for_each(profile::period_type, &Decoder::set_period);
    offset_ = 0;
    if (profile_.sample_types.empty()) {
      // pprof allows an empty profile to have none.
      if (!scan_.samples.empty()) throw Malformed("the profile has no sample types");
      builder_.add_sample_type({"samples", "count"});
    }
    const std::string_view preferred = text(scan_.numbers[profile::default_sample_type]);
    const auto named = std::ranges::find(profile_.sample_types, preferred, &SampleType::name);
    const bool is_named = !preferred.empty() && named != profile_.sample_types.end();
    profile_.sample_type = id_at<SampleTypeId>(is_named ? named - profile_.sample_types.begin()
                                                        : std::ssize(profile_.sample_types) - 1);
    ProfileMetadata& metadata = profile_.metadata;
    metadata.has_stacks = true;
    metadata.wall_clock_ns = static_cast<int64_t>(scan_.numbers[profile::time_nanos]);
    metadata.duration_ns = scan_.numbers[profile::duration_nanos];
    metadata.period = static_cast<int64_t>(scan_.numbers[profile::period]);
    metadata.drop_frames = text(scan_.numbers[profile::drop_frames]);
    metadata.keep_frames = text(scan_.numbers[profile::keep_frames]);
    metadata.doc_url = text(scan_.numbers[profile::doc_url]);
    for (const uint64_t index : scan_.comments) {
      const std::string_view comment = text(index);
      const std::string_view count = comment.substr(0, comment.find(' '));
      if (const auto lost = parse_integer<uint64_t>(count);
          lost && comment.substr(count.size()) == lost_samples_comment) {
        metadata.lost_samples += *lost;
      } else if (!metadata.early_ends.add_from_text(comment)) {
        metadata.comments.emplace_back(comment);
      }
    }
  }

  template <class Id>
  static Id& new_entry(IdIndex<Id>& index, uint64_t id, std::string_view kind) {
    if (id == 0) throw Malformed(fmt::format("a {} has the id 0", kind));
    if (index[id] != no_id<Id>) throw Malformed(fmt::format("{} {} is defined twice", kind, id));
    return index[id];
  }

  void add_mapping(std::string_view bytes) {
    const Numbers fields = read_numbers(bytes);
    Module module = module_at(text(fields[mapping::filename]), text(fields[mapping::build_id]));
    // A program with no name may still be found by its build id, or be named by --binary.
    if (module.path.empty() && (!module.build_id.empty() || fields[mapping::has_functions] == 0)) {
      module.kind = ModuleKind::user;
      module.name = "[unknown]";
    }
    const MappingId id =
        builder_.mapping({.module = builder_.module(module),
                          .start = fields[mapping::memory_start],
                          .end = fields[mapping::memory_limit],
                          .file_offset = fields[mapping::file_offset],
                          .absolute = is_kernel(module.kind) || module.kind == ModuleKind::jit ||
                                      fields[mapping::memory_limit] == 0});
    new_entry(mapping_ids_, fields[mapping::id], "mapping") = id;
    if (fields[mapping::has_functions] != 0) symbolized_.insert(id);
  }

  void add_function(std::string_view bytes) {
    const Numbers fields = read_numbers(bytes);
    Function added{.name = string(fields[function::name]),
                   .system_name = string(fields[function::system_name]),
                   .file = string(fields[function::filename]),
                   .line = static_cast<uint32_t>(fields[function::start_line])};
    if (added.name == StringId{}) added.name = added.system_name;
    if (const std::string_view name = profile_.strings[added.name];
        added.name == added.system_name && name.starts_with('_')) {
      added.name = profile_.strings.intern(demangle(name, read_options_.parameters));
    }
    new_entry(function_ids_, fields[function::id], "function") = functions_.add({added});
  }

  Frame frame_of(std::string_view bytes, ModuleId module, bool is_folded) {
    const Numbers fields = read_numbers(bytes);
    const EntryIndex index = function_ids_[fields[line::function_id]];
    if (index == no_id<EntryIndex>) {
      throw Malformed(fmt::format("function {} is not defined", fields[line::function_id]));
    }
    auto& [known, first] = functions_[index];
    FunctionId id = first;
    if (known.name == StringId{}) {
      id = unnamed_function(profile_, builder_, module);
    } else if (first == no_id<FunctionId>) {
      known.module = module;
      id = first = profile_.functions.add(known);
    } else if (known.module != module) {
      Function elsewhere = known;
      elsewhere.module = module;
      id = builder_.function(elsewhere);
    }
    const auto number = static_cast<int64_t>(fields[line::line]);
    return {id, known.file, static_cast<uint32_t>(std::clamp<int64_t>(number, 0, UINT32_MAX)),
            static_cast<uint32_t>(fields[line::column]) & INT32_MAX, is_folded};
  }

  void add_location(std::string_view bytes) {
    lines_.clear();
    const Numbers fields = read_numbers(bytes, [&](uint64_t field, std::string_view part) {
      if (field == location::line) lines_.push_back(part);
    });
    const LocationId id = scan_.location_ids[fields[location::id]];
    if (id == no_id<LocationId>) return;  // no sample has it
    if (is_defined(profile_.locations[id])) {
      throw Malformed(fmt::format("location {} is defined twice", fields[location::id]));
    }
    // pprof, too, takes a mapping that is not defined for none.
    MappingId mapped = mapping_ids_[fields[location::mapping_id]];
    if (mapped == no_id<MappingId>) mapped = unknown_mapping;
    const ModuleId module = profile_.mappings[mapped].module;
    const size_t first_frame = profile_.frames.size();
    for (const std::string_view part : lines_) {
      profile_.frames.push_back(frame_of(part, module, fields[location::is_folded] != 0));
    }
    max_lines_ = std::max(max_lines_, lines_.size());
    if (lines_.empty() && symbolized_.contains(mapped)) {
      profile_.frames.push_back({unnamed_function(profile_, builder_, module)});
    }
    profile_.locations[id] = {
        .address = fields[location::address],
        .mapping = mapped,
        .mode = is_kernel(profile_.modules[module].kind) ? CpuMode::kernel : CpuMode::unknown,
        .first_frame = static_cast<uint32_t>(first_frame),
        .frame_count = static_cast<uint32_t>(profile_.frames.size() - first_frame)};
  }

  ContextId context_of(std::string_view label_fields) {
    std::vector<Label> labels;
    read_numbers(label_fields, [&](uint64_t, std::string_view bytes) {
      const Numbers fields = read_numbers(bytes);
      labels.push_back({string(fields[label::key]), string(fields[label::str]),
                        static_cast<int64_t>(fields[label::num]), string(fields[label::num_unit])});
    });
    return builder_.context({.labels = builder_.labels(std::move(labels))});
  }

  void add_rows() {
    if (const auto gap = std::ranges::find_if_not(profile_.locations, is_defined);
        gap != profile_.locations.end()) {
      offset_ = scan_.first_named_at[gap - profile_.locations.begin()];
      throw Malformed("a sample names a location that is not defined");
    }
    offset_ = 0;
    const size_t width = profile_.sample_types.size();
    if (!scan_.samples.empty() && scan_.values.size() != width) {
      throw Malformed(fmt::format("samples have {} values, and there are {} sample types",
                                  scan_.values.size(), width));
    }
    IdVector<StringId, ContextId> contexts(scan_.labels.size());
    for (const StringId id : contexts.ids()) contexts[id] = context_of(scan_.labels[id]);
    profile_.stacks = std::move(scan_.stacks);
    refuse_deep_stacks();
    add_up_samples(contexts);
    for (size_t type = 0; type < scan_.values.size(); ++type) {
      scan_.values[type].resize(profile_.rows.size());
      profile_.weights[id_at<SampleTypeId>(type)].swap(scan_.values[type]);
    }
  }

  // The scan counted locations, and each may stand for many inlined calls.
  void refuse_deep_stacks() const {
    if (max_lines_ <= 1) return;
    for (const StackId id : profile_.stacks.ids()) {
      const Stack stack = profile_.stacks[id];
      if (stack.size() * max_lines_ <= limits::stack_depth) continue;
      size_t depth = 0;
      for (const LocationId location : stack) depth += profile_.locations[location].frame_count;
      if (depth > limits::stack_depth) throw Malformed(stack_too_deep());
    }
  }

  // Most samples are the first of their stack, and need no search for an equal row.
  void add_up_samples(const IdVector<StringId, ContextId>& contexts) {
    IdVector<StackId, RowId> first_rows(profile_.stacks.size(), no_id<RowId>);
    profile_.rows.reserve(first_rows.size());
    HashMap<std::array<size_t, 2>, RowId> other_rows;
    for (size_t index = 0; index < scan_.samples.size(); ++index) {
      const StackId stack = scan_.samples[index].stack;
      const ContextId context = contexts[scan_.samples[index].labels];
      RowId* row = &first_rows[stack];
      if (*row != no_id<RowId> && profile_.rows[*row].context != context) {
        row = &other_rows.try_emplace({index_of(stack), index_of(context)}, no_id<RowId>)
                   .first->second;
      }
      if (*row == no_id<RowId>) *row = profile_.rows.add({stack, context});
      // A row is never after its first sample, so the columns can be packed where they are.
      for (std::vector<Weight>& column : scan_.values) {
        const Weight weight = std::exchange(column[index], 0);
        add_weight(column[index_of(*row)], weight);
      }
    }
  }

  Scan scan_;
  const ReadOptions& read_options_;
  Profile profile_;
  ProfileBuilder builder_{profile_};
  uint64_t offset_ = 0;  // of the message being read
  std::vector<StringId> string_ids_;
  IdIndex<MappingId> mapping_ids_;
  HashSet<MappingId> symbolized_;
  IdIndex<EntryIndex> function_ids_;
  IdVector<EntryIndex, FunctionEntry> functions_;
  std::vector<std::string_view> lines_;
  size_t max_lines_ = 0;  // of one location
};

Match detect_pprof(Input& input) {
  constexpr size_t head_bytes = 4096;
  return begins_like_profile(input.peek(head_bytes)) ? Match::certain : Match::no;
}

AnyProfile read_pprof(Input& input, const ReadContext& context) {
  return Decoder(scan_profile(input, context.read_options.labels), context.read_options)
      .run(input.name());
}

}  // namespace
}  // namespace pprof

extern const Format pprof_format{"pprof", pprof::detect_pprof, pprof::read_pprof};

}  // namespace proflens
