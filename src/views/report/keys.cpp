#include "views/report/keys.h"

#include <fmt/core.h>
#include <regex.h>

#include <array>
#include <bit>

#include "base/hash.h"
#include "base/index_order.h"
#include "base/option.h"
#include "base/text.h"
#include "query/label_split.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

char level_letter(CpuMode mode, ModuleKind kind) {
  constexpr std::string_view letters = ".k.Hgu";
  return mode == CpuMode::unknown && is_kernel(kind) ? 'k' : letters[index_of(mode)];
}

}  // namespace

ReportKeys::ReportKeys(const Profile& profile, const Callchains& chains,
                       const ReportOptions& options, BinaryStore& binaries)
    : profile_(profile), chains_(chains), options_(options) {
  for (const Module& module : profile.modules) {
    const bool by_path = options.full_paths && !module.path.empty();
    module_names_.add(module.kind == ModuleKind::unknown
                          ? StringId{}
                          : names_.intern(by_path ? module.path : module.name));
  }
  number_symbols();
  if (options.has(ReportField::parent)) find_parents();
  if (options.has(ReportField::tgid)) name_processes();
  name_labels();
  const auto any_key_needs = [&](bool ReadOptions::* needed) {
    return std::ranges::any_of(options.order,
                               [&](ReportField key) { return spec_of(key).needs == needed; });
  };
  const bool has_graph = options.graph.mode != GraphMode::none;
  const bool has_lines =
      any_key_needs(&ReadOptions::lines) || (has_graph && options.graph.key != GraphKey::function);
  if (has_lines || any_key_needs(&ReadOptions::addresses)) find_link_addresses(binaries);
  if (has_lines) name_sources();
  if (has_graph) number_graph_frames();
}

// Copies of one binary under one name share their symbols.
void ReportKeys::number_symbols() {
  HashMap<std::array<uint64_t, 4>, uint32_t> ids;
  ids.reserve(profile_.functions.size());
  for (const Function& function : profile_.functions) {
    const std::array<uint64_t, 4> key{index_of(module_names_[function.module]),
                                      index_of(function.name), function.start, function.end};
    symbol_ids_.add(ids.try_emplace(key, static_cast<uint32_t>(ids.size())).first->second);
  }
}

void ReportKeys::find_parents() {
  regex_t compiled;
  if (regcomp(&compiled, options_.parent_pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw UsageError(fmt::format("{}: not a POSIX extended regular expression", Option::parent));
  }
  const std::unique_ptr<regex_t, decltype(&regfree)> pattern(&compiled, regfree);
  IdVector<FunctionId, StringId> name_if_matching;
  for (const Function& function : profile_.functions) {
    const std::string name(profile_.strings[function.name]);
    const bool matches = regexec(pattern.get(), name.c_str(), 0, nullptr, 0) == 0;
    name_if_matching.add(matches ? function.name : StringId{});
  }
  IdVector<FrameId, StringId> parent_at;
  for (const ReportFrame& frame : chains_.frames()) {
    parent_at.add(frame.resolved() ? name_if_matching[frame.function] : StringId{});
  }
  parents_.resize(profile_.rows.size());
  for (const RowId row : profile_.rows.ids()) {
    const Callchain chain = chains_.chain(row);
    for (size_t at = 0; at < chain.size() && parents_[row] == StringId{}; ++at) {
      parents_[row] = parent_at[chain[at]];
    }
  }
}

// A process is named after its main thread, or if that has no samples after another.
void ReportKeys::name_processes() {
  for (const Context& context : profile_.contexts) {
    StringId& name = process_names_.try_emplace(context.pid, context.last_comm).first->second;
    if (context.tid == context.pid) name = context.last_comm;
  }
}

void ReportKeys::name_labels() {
  for (const LabelKey& key : options_.label_keys) {
    const std::optional<StringId> wanted = profile_.strings.find(key.label);
    IdVector<LabelSetId, StringId>& values = label_values_.emplace_back();
    for (const std::vector<Label>& labels : profile_.label_sets) {
      const auto label = std::ranges::find(labels, wanted, &Label::key);
      values.add(label == labels.end() ? StringId{} : names_.intern(label_text(profile_, *label)));
    }
  }
}

void ReportKeys::find_link_addresses(BinaryStore& binaries) {
  IdVector<ModuleId, const Binary*> opened(profile_.modules.size());
  for (const ReportFrame& frame : chains_.frames()) {
    const Module& module = profile_.modules[frame.module];
    link_addresses_.add(frame.offset);
    if (module.symbol_status == SymbolStatus::not_needed) continue;
    if (opened[frame.module] == nullptr) opened[frame.module] = &binaries.open(module);
    const Mapping& mapping = profile_.mapping_of(frame.location);
    link_addresses_.back() =
        opened[frame.module]->link_address(mapping, frame.address).value_or(frame.offset);
  }
}

// 0 where the bounds of the symbol are not known.
uint64_t ReportKeys::symbol_offset(FrameId id) const {
  const Function& function = profile_.functions[chains_.frames()[id].function];
  return function.end == 0 ? 0 : link_addresses_[id] - function.start;
}

void ReportKeys::name_sources() {
  const auto from_symbol = [&](FrameId id) {
    const Function& function = profile_.functions[chains_.frames()[id].function];
    return function.end == 0 ? "" : fmt::format("+{}", symbol_offset(id));
  };
  const auto names_for = [&](FrameId id, const Frame& source) -> SourceNames {
    const ReportFrame& frame = chains_.frames()[id];
    const std::string_view path = profile_.strings[source.file];
    const std::string_view file = options_.full_source_paths ? path : base_name(path);
    if (source.line != 0) {
      return {names_.intern(fmt::format("{}:{}", file, source.line)), names_.intern(file)};
    }
    if (frame.resolved()) {
      return {names_.intern(std::string(profile_.name_of(frame.function)) + from_symbol(id))};
    }
    if (frame.module == unknown_module) return {names_.intern("??:0")};
    const std::string& module = profile_.modules[frame.module].name;
    return {names_.intern(fmt::format("{}[{:x}]", module, link_addresses_[id]))};
  };
  for (const FrameId id : chains_.view().ids()) {
    const ReportFrame& frame = chains_.frames()[id];
    const bool is_real = id != chains_.view().missing();
    const Frame source = is_real ? chains_.view()[id] : Frame{};
    sources_.add(names_for(id, source));
    const bool has_inlined = is_real && profile_.locations[frame.location].frame_count > 1;
    innermost_sources_.add(has_inlined ? names_for(id, profile_.frames_of(frame.location)[0])
                                       : sources_.back());
    const bool by_offset = options_.graph.key == GraphKey::address && frame.resolved();
    const StringId fallback =
        by_offset && source.line == 0 ? names_.intern(from_symbol(id)) : StringId{};
    graph_positions_.add(source.line != 0 ? sources_.back().line : fallback);
  }
}

void ReportKeys::number_graph_frames() {
  using FrameKey = std::array<uint64_t, 3>;
  const GraphKey by = options_.graph.key;
  const auto key_of = [&](FrameId id) -> FrameKey {
    const ReportFrame& frame = chains_.frames()[id];
    const uint64_t module = index_of(frame.module);
    if (by == GraphKey::srcline && graph_positions_[id] != StringId{}) {
      return {UINT64_MAX, 0, index_of(graph_positions_[id])};
    }
    if (by == GraphKey::address || !frame.resolved()) {
      return {module, ~frame.address, frame.inlined ? index_of(id) : 0};
    }
    const Function& function = profile_.functions[frame.function];
    if (frame.inlined) return {UINT64_MAX, 1, index_of(function.name)};
    return {module, ~function.start, uint64_t{1} << 32 | index_of(function.name)};
  };
  std::vector<FrameKey> keys;
  keys.reserve(chains_.frames().size());
  for (const FrameId id : chains_.frames().ids()) keys.push_back(key_of(id));
  IndexOrder order(keys.size());
  for (const size_t part : {2, 1, 0})
    order.sort_by([&](size_t index) { return keys[index][part]; });
  graph_ids_.resize(keys.size());
  uint32_t number = 0;
  for (size_t at = 0; at < order.size(); ++at) {
    if (at > 0 && keys[order[at]] != keys[order[at - 1]]) ++number;
    graph_ids_[id_at<FrameId>(order[at])] = number;
  }
}

const ReportKeys::SourceNames& ReportKeys::source_of(const FrameOccurrence& occurrence) const {
  return (occurrence.is_leaf ? innermost_sources_ : sources_)[occurrence.frame];
}

uint64_t ReportKeys::identity(ReportField key, const FrameOccurrence& occurrence) const {
  const FieldSpec& spec = spec_of(key);
  if (spec.identity_at != nullptr) return spec.identity_at(*this, occurrence);
  if (spec.number_at != nullptr)
    return static_cast<uint64_t>(spec.number_at(*this, occurrence) + 1);
  const std::string_view text = spec.name_at(*this, occurrence);
  return text.empty() ? 0 : std::bit_cast<uintptr_t>(text.data());
}

std::string_view ReportKeys::name(ReportField key, const FrameOccurrence& occurrence) const {
  const FieldSpec& spec = spec_of(key);
  return spec.name_at == nullptr ? "" : spec.name_at(*this, occurrence);
}

uint64_t ReportKeys::symbol_identity(const FrameOccurrence& at) const {
  // Symbols take numbers that no x86, ARM or RISC-V address has.
  return frame(at).resolved() ? uint64_t{0xa5a5a5a5} << 32 | symbol_ids_[frame(at).function]
                              : shown_address(at);
}

uint64_t ReportKeys::address_identity(const FrameOccurrence& at) const {
  if (!frame(at).resolved()) return shown_address(at);
  return Hash{}(std::array{symbol_identity(at), symbol_offset(at.frame)});
}

std::string ReportKeys::place_text(const FrameOccurrence& at, char level,
                                   SymbolOffset shows_offset) const {
  std::string text{'[', level, ']', ' '};
  if (!frame(at).resolved()) {
    append_report_address(text, shown_address(at));
    return text;
  }
  text += symbol_name(at);
  const uint64_t offset = shows_offset == SymbolOffset::never ? 0 : symbol_offset(at.frame);
  if (offset != 0 || shows_offset == SymbolOffset::always) text += fmt::format("+{:#x}", offset);
  return text;
}

FrameOccurrence ReportKeys::frame_of_stack(const FrameOccurrence& at, size_t index) const {
  const Stack stack = profile_.stack_of(at.row);
  const FrameId frame =
      index < stack.size() ? FrameView::outermost(stack[index]) : chains_.view().missing();
  return {.row = at.row, .frame = frame, .context = at.context};
}

std::string_view ReportKeys::process_name(const FrameOccurrence& at) const {
  return text(process_names_.at(context(at).pid));
}

std::string_view ReportKeys::label(size_t key_index, const FrameOccurrence& at) const {
  if (!options_.label_keys[key_index].is_for(profile_.events[context(at).event])) return {};
  return names_[label_values_[key_index][context(at).labels]];
}

uint64_t ReportKeys::shown_address(const FrameOccurrence& occurrence) const {
  const ReportFrame& frame = chains_.frames()[occurrence.frame];
  return occurrence.is_leaf && profile_.metadata.perf ? frame.offset : frame.address;
}

char ReportKeys::level(const FrameOccurrence& occurrence) const {
  const ReportFrame* source = &chains_.frames()[occurrence.frame];
  const bool all_are_user = source->mode == CpuMode::user && !chains_.any_begins_elsewhere() &&
                            profile_.contexts[occurrence.context].mode == CpuMode::user;
  if (!occurrence.is_leaf && source->module == unknown_module && !source->resolved() &&
      !all_are_user) {
    // perf gives an unmapped frame the level of the frame that it showed before.
    source = &chains_.frames()[chains_.leaf(occurrence.row)];
    const Callchain chain = chains_.chain(occurrence.row);
    for (size_t at = 0; chain[at] != occurrence.frame; ++at) {
      if (chains_.frames()[chain[at]].module != unknown_module)
        source = &chains_.frames()[chain[at]];
    }
  }
  return level_letter(source->mode, profile_.modules[source->module].kind);
}

std::string_view ReportKeys::graph_position(FrameId frame) const {
  return options_.graph.key == GraphKey::function ? "" : names_[graph_positions_[frame]];
}

}  // namespace proflens
