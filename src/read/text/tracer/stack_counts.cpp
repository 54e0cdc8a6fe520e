#include "read/text/tracer/stack_counts.h"

#include <fmt/core.h>

#include "base/text.h"
#include "elf/demangle.h"
#include "read/input_limits.h"
#include "read/named_module.h"

namespace proflens {

LocationId StackCounts::location(std::string_view symbol, std::string_view module, bool in_kernel,
                                 std::string_view file, uint32_t line) {
  if (symbol.size() > limits::name_bytes) throw lines_.error(name_too_long());
  if (const size_t plus = symbol.rfind('+'); plus != std::string_view::npos) {
    const std::string_view offset = symbol.substr(plus + 1);
    if (parse_integer<uint64_t>(offset, offset.starts_with("0x") ? 16 : 10))
      symbol = symbol.substr(0, plus);
  }
  ProfileBuilder& builder = stream_.builder();
  const ModuleId id =
      builder.module(module_at(in_kernel && module.empty() ? "[kernel.kallsyms]" : module));
  const bool is_unnamed =
      symbol.empty() || (symbol.starts_with("0x") && parse_integer<uint64_t>(symbol, 16));
  Frame frame{.file = stream_.intern(file), .line = line};
  frame.function =
      is_unnamed ? unnamed_function(stream_.profile(), builder, id)
                 : builder.function(
                       {.name = stream_.intern(demangle(symbol, stream_.read_options().parameters)),
                        .file = frame.file,
                        .module = id,
                        .kind = in_kernel ? FrameKind::kernel : FrameKind::unknown});
  return builder.location(
      {.mapping = id == unknown_module ? unknown_mapping
                                       : builder.mapping({.module = id, .absolute = true}),
       .mode = in_kernel ? CpuMode::kernel : CpuMode::user},
      {&frame, 1});
}

// The first that is no number is as a rule the thread's name.
void StackCounts::add(std::string_view event, const std::vector<std::string>& keys, Stack stack,
                      Weight value) {
  if (stack.size() > limits::stack_depth) throw lines_.error(stack_too_deep());
  SampleSource source;
  for (const std::string& key : keys) {
    const auto number = parse_integer<int64_t>(key);
    const Label label{stream_.intern(fmt::format("key{}", source.labels.size() + 1)),
                      number ? StringId{} : stream_.intern(key), number.value_or(0)};
    source.labels.push_back(label);
    if (source.thread_name == StringId{}) source.thread_name = label.text;
  }
  stream_.add(
      {.stack = stack.empty() ? stream_.unknown_stack() : stream_.profile().stacks.intern(stack),
       .context = stream_.context(stream_.event(event, "count"), source),
       .weight = value,
       .count = value});
}

Profile StackCounts::finish() && {
  Profile profile = std::move(stream_).finish();
  // One map is one weight, whatever the script calls it.
  if (profile.events.size() == 1) profile.events.front().name = "samples";
  profile.metadata.has_times = false;
  return with_only_event_as_sample_type(std::move(profile));
}

}  // namespace proflens
