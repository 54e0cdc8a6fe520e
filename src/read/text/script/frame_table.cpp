#include "read/text/script/frame_table.h"

#include "base/text.h"
#include "elf/demangle.h"
#include "read/input_limits.h"
#include "read/named_module.h"
#include "read/text/script/script_line.h"

namespace proflens::script_text {
namespace {

constexpr std::string_view inlined_mark = " (inlined)";

std::string_view without_inlined_mark(std::string_view text) {
  return text.ends_with(inlined_mark) ? text.substr(0, text.size() - inlined_mark.size()) : text;
}

}  // namespace

LocationId FrameTable::add_line(std::string_view line) {
  const auto parsed = parse_frame_line(line, has_modules_);
  if (!parsed) throw lines_.error("expected a frame: an address, a symbol and (its module)");
  if (line.size() > limits::name_bytes) throw lines_.error(name_too_long());
  has_modules_ |= !parsed->module.empty();

  constexpr uint64_t lowest_kernel_address = 0xff00'0000'0000'0000;
  Module module = module_at(parsed->module);
  const bool is_high = parsed->address >= lowest_kernel_address;
  if (is_high && module.kind == ModuleKind::anonymous && module.path != "[vsyscall]") {
    module.kind = ModuleKind::kernel_module;
  }
  const ModuleId module_id = builder_.module(module);
  const bool in_kernel = is_kernel(module.kind) || (is_high && module_id == unknown_module);
  const std::optional<Mapping> mapping =
      load_addresses_ ? load_addresses_->mapping_of(*parsed, module, module_id) : std::nullopt;
  const Location location{
      .address = parsed->address,
      .mapping =
          module_id == unknown_module
              ? unknown_mapping
              : builder_.mapping(mapping.value_or(Mapping{.module = module_id, .absolute = true})),
      .mode = in_kernel ? CpuMode::kernel : CpuMode::user};
  const FunctionId function =
      parsed->symbol.empty()
          ? unnamed_function(profile_, builder_, module_id)
          : builder_.function(
                {.name = profile_.strings.intern(demangle(parsed->symbol, parameters_)),
                 .system_name = profile_.strings.intern(parsed->symbol),
                 .module = module_id});
  const LocationId id = add_location(location, {function}, parsed->inlined);
  const std::span<char> kept = texts_.copy<char>(line);
  by_line_.emplace(std::string_view(kept.data(), kept.size()), id);
  return id;
}

LocationId FrameTable::add_location(const Location& location, const Frame& frame, bool inlined) {
  // The generation keeps an inlined call apart from a real one that reads the same.
  Location marked = location;
  marked.generation = inlined ? 1 : 0;
  const LocationId id = builder_.location(marked, {&frame, 1});
  if (inlined) inlined_.insert(id);
  return id;
}

bool FrameTable::is_source_line(std::string_view line) {
  if (!line.starts_with("  ") || line.size() < 3 || is_blank(line[2])) return false;
  const std::string_view text = without_inlined_mark(trim(line));
  if (contains(text, "  ") || contains(text, ": ")) return false;
  if (text.ends_with(']')) {
    const size_t open = text.rfind('[');
    return open != std::string_view::npos && open > 0 && text[open - 1] != ' ';
  }
  const size_t colon = text.rfind(':');
  return colon != std::string_view::npos && parse_integer<uint32_t>(text.substr(colon + 1));
}

LocationId FrameTable::with_source_line(LocationId id, std::string_view line) {
  const std::string_view text = without_inlined_mark(trim(line));
  Frame frame = profile_.frames_of(id).front();
  if (!text.ends_with(']') && !text.starts_with("??")) {
    const size_t colon = text.rfind(':');
    frame.file = profile_.strings.intern(text.substr(0, colon));
    frame.line = parse_integer<uint32_t>(text.substr(colon + 1)).value_or(0);
  }
  return add_location(profile_.locations[id], frame,
                      inlined_.contains(id) || trim(line).ends_with(inlined_mark));
}

LocationId FrameTable::joined(std::span<const LocationId> run) {
  Location outer = profile_.locations[run.back()];
  outer.generation = 0;
  frames_.clear();
  for (const LocationId id : run) {
    Frame frame = profile_.frames_of(id).front();
    Function function = profile_.functions[frame.function];
    function.module = profile_.mappings[outer.mapping].module;
    frame.function = builder_.function(function);
    frames_.push_back(frame);
  }
  return builder_.location(outer, frames_);
}

void FrameTable::join_inlined(std::vector<LocationId>& stack) {
  if (inlined_.empty()) return;
  size_t kept = 0;
  for (size_t start = 0, end = 1; start < stack.size(); start = end++) {
    const uint64_t address = profile_.locations[stack[start]].address;
    while (end < stack.size() && inlined_.contains(stack[end - 1]) &&
           profile_.locations[stack[end]].address == address) {
      ++end;
    }
    stack[kept++] =
        end == start + 1 ? stack[start] : joined(std::span(stack).subspan(start, end - start));
  }
  stack.resize(kept);
}

}  // namespace proflens::script_text
