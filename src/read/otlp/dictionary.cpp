#include "read/otlp/dictionary.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "elf/demangle.h"
#include "read/input_limits.h"
#include "read/named_module.h"

namespace proflens::otlp {
namespace {

FrameKind kind_of_frame_type(std::string_view type) {
  if (type == "kernel") return FrameKind::kernel;
  if (type == "jvm" || type == "dotnet" || type == "v8js") return FrameKind::jit;
  constexpr std::array<std::string_view, 6> interpreted{"cpython", "ruby", "php",
                                                        "perl",    "beam", "luajit"};
  return std::ranges::count(interpreted, type) > 0 ? FrameKind::interpreted : FrameKind::unknown;
}

uint32_t line_number(uint64_t number) {
  return static_cast<uint32_t>(std::clamp<int64_t>(static_cast<int64_t>(number), 0, INT32_MAX));
}

}  // namespace

Dictionary::Dictionary(const SplitMessage& tables, SampleStream& stream) : stream_(stream) {
  for (size_t table = dictionary::mappings; table < tables_.size(); ++table) {
    tables_[table] = tables.all_bytes(table);
  }
}

// Entry 0 is empty, and stands for none.
std::string_view Dictionary::entry(dictionary::Field table, uint64_t index) const {
  constexpr std::array names{"",     "mapping", "location",  "function",
                             "link", "string",  "attribute", "stack"};
  if (index < tables_[table].size()) return tables_[table][index];
  if (index == 0) return {};
  throw Malformed(
      fmt::format("{} {} is not among the dictionary's {}", names[table], index, size_of(table)));
}

StringId Dictionary::string(uint64_t index) {
  if (text(index).size() > limits::name_bytes) throw Malformed(name_too_long());
  return stream_.intern(text(index));
}

std::string Dictionary::text_of(const SplitMessage& value, bool is_in_array) const {
  if (value.has(any_value::string_index))
    return std::string(text(value.integer(any_value::string_index)));
  if (value.has(any_value::boolean))
    return value.integer(any_value::boolean) != 0 ? "true" : "false";
  if (value.has(any_value::integer))
    return std::to_string(static_cast<int64_t>(value.integer(any_value::integer)));
  if (value.has(any_value::real))
    return fmt::to_string(std::bit_cast<double>(value.integer(any_value::real)));
  if (value.has(any_value::bytes)) return to_hex(value.bytes(any_value::bytes));
  if (!value.has(any_value::array) || is_in_array)
    return std::string(value.bytes(any_value::string));
  std::string items;
  for (const std::string_view item : value.message(any_value::array).all_bytes(1)) {
    items += (items.empty() ? "" : " ") + text_of(SplitMessage(item), true);
    if (items.size() > limits::name_bytes) throw Malformed(name_too_long());
  }
  return items;
}

Label Dictionary::with_value(Label label, const SplitMessage& value) {
  if (value.has(any_value::integer)) {
    label.number = static_cast<int64_t>(value.integer(any_value::integer));
  } else {
    label.text = stream_.intern(text_of(value, false));
  }
  return label;
}

const Label& Dictionary::attribute(uint64_t index) {
  if (const auto known = attributes_.find(index); known != attributes_.end()) return known->second;
  const SplitMessage fields(entry(dictionary::attributes, index));
  const Label label = with_value({.key = string(fields.integer(attribute::key)),
                                  .unit = string(fields.integer(attribute::unit))},
                                 fields.message(attribute::value));
  return attributes_[index] = label;
}

Label Dictionary::label_of(const SplitMessage& pair) {
  const std::string_view key = pair.bytes(key_value::key);
  return with_value(
      {key.empty() ? string(pair.integer(key_value::key_index)) : stream_.intern(key)},
      pair.message(key_value::value));
}

std::string_view Dictionary::attribute_among(const std::vector<uint64_t>& indexes,
                                             std::string_view key) {
  for (const uint64_t index : indexes) {
    const Label label = attribute(index);
    if (stream_.profile().strings[label.key] == key) return stream_.profile().strings[label.text];
  }
  return {};
}

Mapping Dictionary::mapping(uint64_t index) {
  if (const auto known = mappings_.find(index); known != mappings_.end()) return known->second;
  const SplitMessage fields(entry(dictionary::mappings, index));
  Module module = module_at(text(fields.integer(mapping::filename)),
                            attribute_among(fields.integers(mapping::attributes), key::build_id));
  if (module.path.empty() && !module.build_id.empty()) {
    module.kind = ModuleKind::user;
    module.name = "[unknown]";
  }
  const Mapping found{.module = stream_.builder().module(module),
                      .start = fields.integer(mapping::start),
                      .end = fields.integer(mapping::limit),
                      .file_offset = fields.integer(mapping::file_offset),
                      .absolute = is_kernel(module.kind) || module.kind == ModuleKind::jit ||
                                  fields.integer(mapping::limit) == 0};
  return mappings_[index] = found;
}

Frame Dictionary::frame_of(const SplitMessage& line, ModuleId module, FrameKind kind) {
  const SplitMessage fields(entry(dictionary::functions, line.integer(line::function)));
  Function function{.name = string(fields.integer(function::name)),
                    .system_name = string(fields.integer(function::system_name)),
                    .file = string(fields.integer(function::filename)),
                    .module = module,
                    .line = line_number(fields.integer(function::start_line)),
                    .kind = kind};
  if (function.name == StringId{}) function.name = function.system_name;
  if (const std::string_view name = stream_.profile().strings[function.name];
      name.starts_with('_') &&
      (function.system_name == StringId{} || function.system_name == function.name)) {
    function.name = stream_.intern(demangle(name, stream_.read_options().parameters));
  }
  return {function.name == StringId{}
              ? unnamed_function(stream_.profile(), stream_.builder(), module)
              : stream_.builder().function(function),
          function.file, line_number(line.integer(line::line)),
          line_number(line.integer(line::column)) & INT32_MAX};
}

LocationId Dictionary::location(uint64_t index) {
  if (const auto known = locations_.find(index); known != locations_.end()) return known->second;
  const SplitMessage fields(entry(dictionary::locations, index));
  const Mapping mapped = mapping(fields.integer(location::mapping));
  const FrameKind kind =
      kind_of_frame_type(attribute_among(fields.integers(location::attributes), key::frame_type));
  std::vector<Frame> frames;
  for (const std::string_view line : fields.all_bytes(location::lines)) {
    frames.push_back(frame_of(SplitMessage(line), mapped.module, kind));
  }
  const bool in_kernel =
      kind == FrameKind::kernel || is_kernel(stream_.profile().modules[mapped.module].kind);
  const Location found{.address = fields.integer(location::address),
                       .mapping = mapped.module == unknown_module
                                      ? unknown_mapping
                                      : stream_.builder().mapping(mapped),
                       .mode = in_kernel ? CpuMode::kernel : CpuMode::unknown};
  return locations_[index] = stream_.builder().location(found, frames);
}

StackId Dictionary::stack(uint64_t index) {
  if (const auto known = stacks_.find(index); known != stacks_.end()) return known->second;
  std::vector<LocationId> chain;
  size_t depth = 0;
  for (const uint64_t at :
       SplitMessage(entry(dictionary::stacks, index)).integers(stack::locations)) {
    chain.push_back(location(at));
    depth += std::max(stream_.profile().locations[chain.back()].frame_count, 1U);
  }
  if (depth > limits::stack_depth) throw Malformed(stack_too_deep());
  return stacks_[index] =
             chain.empty() ? stream_.unknown_stack() : stream_.profile().stacks.intern(chain);
}

}  // namespace proflens::otlp
