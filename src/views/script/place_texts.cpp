#include "views/script/place_texts.h"

#include <fmt/format.h>

#include "base/text.h"
#include "symbolize/binary.h"

namespace proflens {

PlaceTexts::PlaceTexts(const Profile& profile, BinaryStore& binaries, const ScriptStyle& style)
    : profile_(profile), style_(style) {
  IdVector<ModuleId, const Binary*> binary_of(profile.modules.size());
  link_addresses_.reserve(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    const Mapping& mapping = profile.mapping_of(id);
    const uint64_t address = profile.locations[id].address;
    link_addresses_.add(mapping.offset_of(address));
    if (profile.frames_of(id).empty()) continue;
    const Function& function = profile.functions[profile.frames_of(id).back().function];
    if (function.end == 0) continue;
    const Module& module = profile.modules[mapping.module];
    const Binary*& binary = binary_of[mapping.module];
    if (binary == nullptr) binary = &binaries.open(module);
    link_addresses_.back() = module.kind == ModuleKind::kernel_stub
                                 ? address - mapping.start
                                 : binary->link_address(mapping, address).value_or(0);
  }
}

std::string PlaceTexts::module_path(ModuleId id) const {
  const Module& module = profile_.modules[id];
  if (module.kind == ModuleKind::kernel && style_.kernel_path && !module.symbol_file.empty())
    return printable(module.symbol_file);
  return printable(module.path.empty() || module.kind == ModuleKind::kernel ? module.name
                                                                            : module.path);
}

std::string PlaceTexts::symbol_text(LocationId id, const Frame& frame, bool with_offset) const {
  const Function& function = profile_.functions[frame.function];
  if (!function.resolved) return "[unknown]";
  std::string name = printable(profile_.strings[function.name]);
  if (!with_offset) return name;
  const Function& host = profile_.functions[profile_.frames_of(id).back().function];
  const bool is_known = host.end != 0 && link_addresses_[id] >= host.start;
  return fmt::format("{}+{:#x}", name, is_known ? link_addresses_[id] - host.start : 0);
}

std::string PlaceTexts::source_line(LocationId id, const Frame& frame, ScriptFields fields) const {
  const ModuleId module = profile_.mapping_of(id).module;
  if (!fields.has(ScriptField::srcline) || (frame.line == 0 && module == unknown_module)) return {};
  if (frame.line == 0 && frame.file == StringId{})
    return fmt::format("\n  {}[{:x}]", printable(profile_.modules[module].name),
                       link_addresses_[id]);
  const std::string_view path = profile_.strings[frame.file];
  return fmt::format("\n  {}:{}", printable(style_.full_source_paths ? path : base_name(path)),
                     frame.line);
}

std::string PlaceTexts::frame_text(LocationId id, const Frame& frame, bool inlined,
                                   ScriptFields fields) const {
  using enum ScriptField;
  std::string text;
  if (fields.has(sym)) text += ' ' + symbol_text(id, frame, fields.has(symoff));
  if (!inlined && fields.has_any({dso, dsoff})) {
    const Mapping& mapping = profile_.mapping_of(id);
    text += " (" + module_path(mapping.module);
    if (fields.has(dsoff) && mapping.module != unknown_module)
      text += fmt::format("+{:#x}", mapping.offset_of(profile_.locations[id].address));
    text += ')';
  }
  return text;
}

// perf shows file offsets in chains, and run-time addresses without them.
std::string PlaceTexts::in_chain(LocationId id, ScriptFields fields) const {
  const Mapping& mapping = profile_.mapping_of(id);
  uint64_t address = profile_.locations[id].address;
  if (mapping.module != unknown_module) address = mapping.offset_of(address);
  std::string lines;
  const std::span<const Frame> frames = profile_.frames_of(id);
  for (const Frame& frame : frames) {
    const bool inlined = &frame != &frames.back();
    lines += fmt::format("\t{:16x}{}{}{}\n", address, frame_text(id, frame, inlined, fields),
                         source_line(id, frame, fields), inlined ? " (inlined)" : "");
  }
  return lines;
}

std::string PlaceTexts::alone(LocationId id, ScriptFields fields) const {
  const std::span<const Frame> frames = profile_.frames_of(id);
  return fmt::format(" {:16x}{}{}", profile_.locations[id].address,
                     frame_text(id, frames.back(), false, fields),
                     source_line(id, frames.front(), fields));
}

std::string PlaceTexts::as_end_of_branch(LocationId id, ScriptFields fields) const {
  using enum ScriptField;
  std::string text = fmt::format(
      "{:#x}", fields.has(brstack) ? profile_.locations[id].address : link_addresses_[id]);
  if (!fields.has(brstack) && fields.has(brstacksym))
    text = symbol_text(id, profile_.frames_of(id).back(), true);
  if (fields.has(dso)) text += '(' + module_path(profile_.mapping_of(id).module) + ')';
  return text;
}

}  // namespace proflens
