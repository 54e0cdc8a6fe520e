#include "read/jfr/chunk_stacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "read/input_limits.h"
#include "read/jfr/java_names.h"
#include "read/named_module.h"

namespace proflens::jfr {

ChunkStacks::ChunkStacks(const Chunk& chunk, SampleStream& stream)
    : chunk_(chunk),
      stream_(stream),
      keeps_lines_(stream.read_options().lines || stream.read_options().addresses) {}

StackId ChunkStacks::of(const FieldValues& event, size_t field) {
  if (field == no_field) return stream_.unknown_stack();
  const auto [entry, is_new] = stacks_.try_emplace(event.bits(field));
  if (is_new) {
    const std::optional<FieldValues> trace = chunk_.record(event, field);
    entry->second = trace ? read_trace(*trace) : stream_.unknown_stack();
  }
  return entry->second;
}

StackId ChunkStacks::read_trace(const FieldValues& trace) {
  const size_t frames = trace.type->field_named("frames");
  if (frames == no_field || !trace.type->fields[frames].is_array) return stream_.unknown_stack();
  const TypeIndex frame_type = trace.type->fields[frames].type;
  const Type& layout = chunk_.metadata().types[frame_type];
  const FrameFields fields{.method = layout.field_named("method"),
                           .line = keeps_lines_ ? layout.field_named("lineNumber") : no_field,
                           .type = layout.field_named("type")};
  ChunkCursor cursor = chunk_.at(trace.values[frames]);
  uint64_t left = cursor.count();
  if (left >= limits::stack_depth) throw cursor.error(stack_too_deep());
  if (left == 0) return stream_.unknown_stack();
  chain_.clear();
  for (RunId run = no_id<RunId>; left > 0; --left) {
    chunk_.read(cursor, frame_type, frame_);
    run = run_of(fields, run);
    if (runs_[run].is_inlined && left > 1) continue;
    chain_.push_back(location_of(std::exchange(run, no_id<RunId>)));
  }
  // Their outermost frames would pass for roots.
  if (trace.integer("truncated") != 0) {
    chain_.push_back(stream_.builder().named_location("[truncated]"));
  }
  return stream_.profile().stacks.intern(chain_);
}

ChunkStacks::RunId ChunkStacks::run_of(const FrameFields& fields, RunId inner) {
  const auto line = static_cast<uint32_t>(std::max<int64_t>(frame_.integer(fields.line), 0));
  const auto [entry, is_new] = run_ids_.try_emplace(
      {frame_.bits(fields.method), frame_.bits(fields.type), (index_of(inner) << 32) | line});
  if (!is_new) return entry->second;
  const FrameType type = type_of(fields.type);
  const FunctionId id = function_of(fields.method, type);
  Function& function = stream_.profile().functions[id];
  // A method stays one function, though it runs in several ways.
  if (function.kind == FrameKind::interpreted &&
      (type == FrameType::compiled || type == FrameType::inlined)) {
    function.kind = FrameKind::jit;
  }
  return entry->second = runs_.add({.frame = {id, function.file, line},
                                    .inner = inner,
                                    .is_inlined = type == FrameType::inlined});
}

ChunkStacks::FrameType ChunkStacks::type_of(size_t field) {
  const auto [entry, is_new] = frame_types_.try_emplace(frame_.bits(field), FrameType::compiled);
  if (!is_new) return entry->second;
  const std::string name = chunk_.text(frame_, field);
  if (name == "Interpreted") entry->second = FrameType::interpreted;
  if (name == "Inlined") entry->second = FrameType::inlined;
  if (name == "Native") entry->second = FrameType::native;
  if (name == "C++") entry->second = FrameType::cpp;
  if (name == "Kernel") entry->second = FrameType::kernel;
  return entry->second;
}

FunctionId ChunkStacks::function_of(size_t field, FrameType type) {
  const auto [entry, is_new] = functions_.try_emplace(frame_.bits(field));
  if (is_new) {
    const std::optional<FieldValues> method = chunk_.record(frame_, field);
    entry->second = stream_.builder().function(
        method ? describe(*method, type) : Function{.name = stream_.intern("[unknown]")});
  }
  return entry->second;
}

Function ChunkStacks::describe(const FieldValues& method, FrameType type) {
  const std::string holder = chunk_.text(method, "type");
  std::string name = chunk_.text(method, "name");
  if (name.empty()) name = "[unknown]";
  const std::string descriptor = chunk_.text(method, "descriptor");
  // async-profiler gives a C function its library as a class, and a descriptor that no method has.
  if (type >= FrameType::cpp || descriptor.ends_with(")L;")) {
    const bool in_kernel = type == FrameType::kernel;
    return {.name = stream_.intern(name),
            .module = stream_.builder().module(module_at(in_kernel ? "[kernel.kallsyms]" : holder)),
            .kind = in_kernel ? FrameKind::kernel : FrameKind::library};
  }
  const std::string in_class = class_name(holder);
  if (!in_class.empty()) name = fmt::format("{}.{}", in_class, name);
  const bool has_parameters = stream_.read_options().parameters;
  return {.name = stream_.intern(has_parameters ? name + parameter_list(descriptor) : name),
          .system_name = stream_.intern(name + descriptor),
          .file = stream_.intern(source_file_of(in_class)),
          .kind = type == FrameType::native ? FrameKind::library : FrameKind::interpreted};
}

LocationId ChunkStacks::location_of(RunId id) {
  if (runs_[id].location != no_id<LocationId>) return runs_[id].location;
  frames_.clear();
  for (RunId at = id; at != no_id<RunId>; at = runs_[at].inner) frames_.push_back(runs_[at].frame);
  std::ranges::reverse(frames_);
  const Function& function = stream_.profile().functions[frames_.back().function];
  Location location{.mode = function.kind == FrameKind::kernel ? CpuMode::kernel : CpuMode::user};
  if (function.module != unknown_module) {
    location.mapping = stream_.builder().mapping({.module = function.module, .absolute = true});
  }
  return runs_[id].location = stream_.builder().location(location, frames_);
}

}  // namespace proflens::jfr
