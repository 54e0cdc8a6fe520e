#include "views/report/keys.h"

#include <fmt/core.h>
#include <regex.h>

#include <array>

#include "base/hash.h"
#include "base/index_order.h"
#include "base/text.h"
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
  const bool has_graph = options.graph.mode != GraphMode::none;
  if (options.has(ReportField::srcline) || options.has(ReportField::srcfile) ||
      (has_graph && options.graph.key != GraphKey::function)) {
    name_sources(binaries);
  }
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
    throw UsageError("--parent: not a POSIX extended regular expression");
  }
  const std::unique_ptr<regex_t, decltype(&regfree)> pattern(&compiled, regfree);
  IdVector<FunctionId, StringId> name_if_matching;
  for (const Function& function : profile_.functions) {
    const std::string name(profile_.strings[function.name]);
    const bool matches = regexec(pattern.get(), name.c_str(), 0, nullptr, 0) == 0;
    name_if_matching.add(matches ? function.name : StringId{});
  }
  IdVector<StepId, StringId> parent_at;
  for (const Step& step : chains_.steps()) {
    parent_at.add(step.resolved() ? name_if_matching[step.function] : StringId{});
  }
  parents_.resize(profile_.rows.size());
  for (const RowId row : profile_.rows.ids()) {
    const Callchain chain = chains_.chain(row);
    for (size_t at = 0; at < chain.size() && parents_[row] == StringId{}; ++at) {
      parents_[row] = parent_at[chain[at]];
    }
  }
}

void ReportKeys::name_sources(BinaryStore& binaries) {
  IdVector<ModuleId, const Binary*> opened(profile_.modules.size());
  const auto link_address = [&](const Step& step) {
    const Module& module = profile_.modules[step.module];
    if (module.symbol_status == SymbolStatus::not_needed) return step.offset;
    if (opened[step.module] == nullptr) opened[step.module] = &binaries.open(module);
    const Mapping& mapping = profile_.mapping_of(step.location);
    return opened[step.module]->link_address(mapping, step.address).value_or(step.offset);
  };
  const auto from_symbol = [&](const Step& step) {
    const Function& function = profile_.functions[step.function];
    return function.end == 0 ? "" : fmt::format("+{}", link_address(step) - function.start);
  };
  const auto names_for = [&](const Step& step, const Frame& frame) -> SourceNames {
    const std::string_view file = base_name(profile_.strings[frame.file]);
    if (frame.line != 0) {
      return {names_.intern(fmt::format("{}:{}", file, frame.line)), names_.intern(file)};
    }
    if (step.resolved()) {
      return {names_.intern(std::string(profile_.name_of(step.function)) + from_symbol(step))};
    }
    if (step.module == unknown_module) return {names_.intern("??:0")};
    const std::string& module = profile_.modules[step.module].name;
    return {names_.intern(fmt::format("{}[{:x}]", module, link_address(step)))};
  };
  for (const Step& step : chains_.steps()) {
    const bool is_real = step.location != no_id<LocationId>;
    const Frame frame = is_real ? profile_.frames[step.frame] : Frame{};
    sources_.add(names_for(step, frame));
    const bool has_inlined = is_real && profile_.locations[step.location].frame_count > 1;
    innermost_sources_.add(has_inlined ? names_for(step, profile_.frames_of(step.location)[0])
                                       : sources_.back());
    const bool by_offset = options_.graph.key == GraphKey::address && step.resolved();
    const StringId fallback =
        by_offset && frame.line == 0 ? names_.intern(from_symbol(step)) : StringId{};
    graph_positions_.add(frame.line != 0 ? sources_.back().line : fallback);
  }
}

void ReportKeys::number_graph_frames() {
  using FrameKey = std::array<uint64_t, 3>;
  const GraphKey by = options_.graph.key;
  const auto key_of = [&](StepId id) -> FrameKey {
    const Step& step = chains_.steps()[id];
    const uint64_t module = index_of(step.module);
    if (by == GraphKey::srcline && graph_positions_[id] != StringId{}) {
      return {UINT64_MAX, 0, index_of(graph_positions_[id])};
    }
    if (by == GraphKey::address || !step.resolved()) {
      return {module, ~step.address, step.inlined ? step.frame : 0};
    }
    const Function& function = profile_.functions[step.function];
    if (step.inlined) return {UINT64_MAX, 1, index_of(function.name)};
    return {module, ~function.start, uint64_t{1} << 32 | index_of(function.name)};
  };
  std::vector<FrameKey> keys;
  keys.reserve(chains_.steps().size());
  for (const StepId id : chains_.steps().ids()) keys.push_back(key_of(id));
  IndexOrder order(keys.size());
  for (const size_t part : {2, 1, 0})
    order.sort_by([&](size_t index) { return keys[index][part]; });
  graph_ids_.resize(keys.size());
  uint32_t number = 0;
  for (size_t at = 0; at < order.size(); ++at) {
    if (at > 0 && keys[order[at]] != keys[order[at - 1]]) ++number;
    graph_ids_[id_at<StepId>(order[at])] = number;
  }
}

const ReportKeys::SourceNames& ReportKeys::source_of(const FrameOccurrence& occurrence) const {
  return (occurrence.own ? innermost_sources_ : sources_)[occurrence.step];
}

uint64_t ReportKeys::identity(ReportField key, const FrameOccurrence& occurrence) const {
  const Step& step = chains_.steps()[occurrence.step];
  const auto context = [&]() -> const Context& { return profile_.contexts[occurrence.context]; };
  const auto ascending = [](int32_t number) { return static_cast<uint64_t>(int64_t{number} + 1); };
  switch (key) {
    case ReportField::comm: return index_of(context().comm);
    case ReportField::pid:
    case ReportField::tid: return ascending(context().tid);
    case ReportField::parent: return index_of(parents_[occurrence.row]);
    case ReportField::cpu: return ascending(context().cpu);
    case ReportField::time: return context().time;
    case ReportField::cgroup: return index_of(context().cgroup);
    case ReportField::dso: return index_of(module_names_[step.module]);
    case ReportField::symbol:
      // Symbols take numbers that no x86, ARM or RISC-V address has.
      return step.resolved() ? uint64_t{0xa5a5a5a5} << 32 | symbol_ids_[step.function]
                             : shown_address(occurrence);
    case ReportField::srcline: return index_of(source_of(occurrence).line);
    case ReportField::srcfile: return index_of(source_of(occurrence).file);
    default: return 0;
  }
}

std::string_view ReportKeys::name(ReportField key, const FrameOccurrence& occurrence) const {
  const Step& step = chains_.steps()[occurrence.step];
  switch (key) {
    case ReportField::comm: return profile_.strings[profile_.contexts[occurrence.context].comm];
    case ReportField::parent: return profile_.strings[parents_[occurrence.row]];
    case ReportField::cgroup: return profile_.strings[profile_.contexts[occurrence.context].cgroup];
    case ReportField::dso: return names_[module_names_[step.module]];
    case ReportField::srcline: return names_[source_of(occurrence).line];
    case ReportField::srcfile: return names_[source_of(occurrence).file];
    case ReportField::symbol: return step.resolved() ? profile_.name_of(step.function) : "";
    default: return "";
  }
}

uint64_t ReportKeys::shown_address(const FrameOccurrence& occurrence) const {
  const Step& step = chains_.steps()[occurrence.step];
  return occurrence.own && profile_.metadata.perf ? step.offset : step.address;
}

char ReportKeys::level(const FrameOccurrence& occurrence) const {
  const Step* source = &chains_.steps()[occurrence.step];
  const bool all_are_user = source->mode == CpuMode::user && !chains_.any_begins_elsewhere() &&
                            profile_.contexts[occurrence.context].mode == CpuMode::user;
  if (!occurrence.own && source->module == unknown_module && !source->resolved() && !all_are_user) {
    // perf gives an unmapped frame the level of the frame that it showed before.
    source = &chains_.steps()[chains_.leaf(occurrence.row)];
    const Callchain chain = chains_.chain(occurrence.row);
    for (size_t at = 0; chain[at] != occurrence.step; ++at) {
      if (chains_.steps()[chain[at]].module != unknown_module) source = &chains_.steps()[chain[at]];
    }
  }
  return level_letter(source->mode, profile_.modules[source->module].kind);
}

std::string_view ReportKeys::graph_position(StepId step) const {
  return options_.graph.key == GraphKey::function ? "" : names_[graph_positions_[step]];
}

}  // namespace proflens
