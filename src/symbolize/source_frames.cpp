#include "symbolize/source_frames.h"

#include <algorithm>

#include "elf/demangle.h"
#include "exec/parallel.h"

namespace proflens {
namespace {

constexpr size_t names_per_thread = 256;

// As a key. A pointer to characters would be hashed as text.
const void* place_of(std::string_view text) { return text.data(); }

void demangle_inlined(ModuleSources& sources, bool with_parameters, unsigned jobs) {
  HashSet<const SourceScope*> seen;
  std::vector<std::string_view> names;
  for (const ModuleSources::Entry& entry : sources.entries) {
    for (const SourceScope* scope = entry.expand ? entry.point.scope : nullptr;
         scope != nullptr && scope->caller != nullptr && seen.insert(scope).second;
         scope = scope->caller) {
      if (sources.demangled.try_emplace(place_of(scope->name)).second) names.push_back(scope->name);
    }
  }
  const unsigned threads = threads_for(names.size(), names_per_thread, jobs);
  parallel_for(threads, names.size(), [&](size_t index) {
    const std::string_view name = names[index];
    sources.demangled.at(place_of(name)) = name.empty() ? "??" : demangle(name, with_parameters);
  });
}

void find_jit_lines(const Profile& profile, std::span<const LocationId> locations,
                    const JitDump& dump, ModuleSources& sources) {
  struct Wanted {
    std::vector<uint64_t> addresses;
    std::vector<size_t> entries;
  };
  HashMap<const JitCode*, Wanted> wanted;
  for (size_t index = 0; index < locations.size(); ++index) {
    const uint64_t address = sources.entries[index].address;
    const JitCode* code = dump.find(address, profile.locations[locations[index]].generation);
    if (code == nullptr) continue;
    wanted[code].addresses.push_back(address);
    wanted[code].entries.push_back(index);
  }
  for (const auto& [code, its] : wanted) {
    const std::vector<SourcePoint> points = dump.locate(*code, its.addresses);
    for (size_t at = 0; at < points.size(); ++at)
      sources.entries[its.entries[at]].point = points[at];
  }
}

}  // namespace

ModuleSources find_sources(const Profile& profile, std::span<const LocationId> locations,
                           const Binary& binary, const ReadOptions& read_options, unsigned jobs) {
  const auto expands = [&](LocationId id) {
    return read_options.inlines &&
           (!read_options.inlines_only_unwound || profile.locations[id].unwound);
  };
  if (!read_options.lines && std::ranges::none_of(locations, expands)) return {};
  const JitDump* dump = read_options.lines ? binary.jit_dump() : nullptr;
  const auto detail = read_options.lines ? SourceDetail::scopes_and_lines : SourceDetail::scopes;
  if (dump == nullptr && !binary.has_source_points(detail)) return {};

  ModuleSources sources;
  sources.entries.resize(locations.size());
  std::vector<std::pair<uint64_t, size_t>> wanted;
  for (size_t index = 0; index < locations.size(); ++index) {
    const LocationId id = locations[index];
    const auto address = binary.link_address(profile.mapping_of(id), profile.locations[id].address);
    if (!address || (!read_options.lines && !expands(id))) continue;
    const uint64_t instruction = *address - (profile.locations[id].is_return ? 1 : 0);
    sources.entries[index] = {{}, instruction, expands(id)};
    wanted.emplace_back(instruction, index);
  }
  if (dump != nullptr) {
    find_jit_lines(profile, locations, *dump, sources);
    return sources;
  }

  std::ranges::sort(wanted);
  std::vector<uint64_t> addresses;
  for (const auto& [address, index] : wanted) {
    if (addresses.empty() || addresses.back() != address) addresses.push_back(address);
  }
  SourcePoints found = binary.locate(addresses, detail, jobs);
  size_t at = 0;
  for (const auto& [address, index] : wanted) {
    if (addresses[at] != address) ++at;
    sources.entries[index].point = found.points[at];
  }
  sources.memory = std::move(found.memory);
  demangle_inlined(sources, read_options.parameters, jobs);
  return sources;
}

void SourceFrames::add(LocationId location, size_t index, FunctionId function) {
  chain_.clear();
  if (sources_.entries.empty()) {
    chain_.push_back({function});
    return profile_.set_frames(location, chain_);
  }
  const auto& [point, address, expand] = sources_.entries[index];
  // A return address may have been given to the function after the one that made the call.
  const bool is_own_code =
      profile_.functions[function].resolved && address >= profile_.functions[function].start;
  const Frame innermost{function, intern_file(point.file), point.line};
  Frame frame = innermost;
  const SourceScope* scope = is_own_code ? point.scope : nullptr;
  for (; scope != nullptr && scope->caller != nullptr; scope = scope->caller) {
    if (expand)
      chain_.push_back({inlined_function(*scope, function, frame.file), frame.file, frame.line});
    frame = {function, intern_file(scope->call_file), scope->call_line};
  }
  chain_.push_back(chain_.empty() ? innermost : frame);
  profile_.set_frames(location, chain_);

  Function& host = profile_.functions[function];
  if (is_own_code && host.file == StringId{} && frame.file != StringId{}) {
    host.file = frame.file;
    host.line = scope != nullptr ? scope->first_line : 0;
  }
}

StringId SourceFrames::intern_file(std::string_view path) {
  if (path.empty()) return {};
  const auto [entry, is_new] = files_.try_emplace(place_of(path));
  if (is_new) entry->second = profile_.strings.intern(path);
  return entry->second;
}

FunctionId SourceFrames::inlined_function(const SourceScope& scope, FunctionId host,
                                          StringId file) {
  const auto [cached, is_new_scope] = host_and_function_.try_emplace(&scope);
  if (is_new_scope || cached->second.first != host) {
    const StringId name = profile_.strings.intern(sources_.demangled.at(place_of(scope.name)));
    const auto [entry, is_new] = inlined_.try_emplace({name, host});
    if (is_new) {
      Function function = profile_.functions[host];
      function.name = name;
      function.system_name = profile_.strings.intern(scope.name);
      function.file = {};
      entry->second = profile_.functions.add(function);
    }
    cached->second = {host, entry->second};
  }
  Function& function = profile_.functions[cached->second.second];
  if (function.file == StringId{}) {
    function.file = file;
    function.line = file != StringId{} ? scope.first_line : 0;
  }
  return cached->second.second;
}

}  // namespace proflens
