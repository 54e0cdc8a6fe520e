// Modules are resolved in parallel, each into lists of its own. Their results then enter the
// profile in module order, so ids do not depend on which thread finished first.
#include "symbolize/symbolize.h"

#include <algorithm>

#include "base/hash.h"
#include "elf/demangle.h"
#include "exec/parallel.h"
#include "exec/timings.h"
#include "symbolize/binary.h"
#include "symbolize/source_frames.h"

namespace proflens {
namespace {

struct NamedSymbol {
  const Symbol* symbol;  // null for addresses in no known function
  ModuleId module;
  bool has_name;  // else only the function's bounds are known
  std::string name;
};

struct ModuleWork {
  std::vector<LocationId> locations;
  std::vector<uint32_t> symbol_of_location;  // indexes `symbols`
  std::vector<NamedSymbol> symbols;
  ModuleSources sources;
};

std::string display_name(const Module& module, const Symbol* symbol,
                         const ReadOptions& read_options) {
  if (symbol == nullptr) return placeholder_name(module.name);
  if (module.kind == ModuleKind::jit) return demangle_java(symbol->name);
  return demangle(symbol->name, read_options.parameters);
}

void find_symbols(const Profile& profile, ModuleId module, const Binary& binary,
                  const ReadOptions& read_options, ModuleWork& work) {
  HashMap<const Symbol*, uint32_t> known;
  work.symbol_of_location.reserve(work.locations.size());
  const bool has_symbols =
      binary.jit_dump() != nullptr || binary.files().program || !binary.symbols().symbols().empty();
  for (const LocationId id : work.locations) {
    const Location& location = profile.locations[id];
    const auto address =
        has_symbols ? binary.link_address(profile.mapping_of(id), location.address) : std::nullopt;
    // As in perf, a recorded chain's return addresses are named as they are, though after a call
    // that never returns that is the next function.
    const bool names_call = location.is_return && (location.unwound || location.generation != 0);
    const Symbol* symbol =
        address ? binary.symbol_at(*address - (names_call ? 1 : 0), location.generation) : nullptr;
    const bool has_name = symbol != nullptr;
    if (!has_name && address && read_options.function_bounds) {
      symbol = binary.unnamed_function_at(*address - (location.is_return ? 1 : 0));
    }
    const auto [entry, is_new] =
        known.try_emplace(symbol, static_cast<uint32_t>(work.symbols.size()));
    if (is_new) work.symbols.push_back({symbol, module, has_name});
    work.symbol_of_location.push_back(entry->second);
  }
}

// Apart from the modules' own work, since one program often has most of the names.
void name_symbols(const Profile& profile, std::span<ModuleWork> work,
                  const ReadOptions& read_options, unsigned jobs) {
  constexpr size_t names_per_task = 256;
  std::vector<NamedSymbol*> all;
  for (ModuleWork& module : work) {
    for (NamedSymbol& named : module.symbols) all.push_back(&named);
  }
  parallel_for(jobs, (all.size() + names_per_task - 1) / names_per_task, [&](size_t task) {
    const size_t end = std::min(all.size(), (task + 1) * names_per_task);
    for (size_t index = task * names_per_task; index < end; ++index) {
      NamedSymbol& named = *all[index];
      named.name = display_name(profile.modules[named.module], named.symbol, read_options);
    }
  });
}

void reserve_for(Profile& profile, std::span<const ModuleWork> work) {
  size_t symbols = 0;
  size_t locations = 0;
  for (const ModuleWork& module : work) {
    symbols += module.symbols.size();
    locations += module.locations.size();
  }
  if (symbols == 0) return;
  profile.strings.reserve(profile.strings.size() + (2 * symbols));
  profile.functions.reserve(profile.functions.size() + symbols);
  profile.frames.reserve(profile.frames.size() + locations);
}

void add_frames(Profile& profile, ModuleId module, const ModuleWork& work) {
  const size_t first_function = profile.functions.size();
  for (const auto& [symbol, its_module, has_name, name] : work.symbols) {
    Function function{.name = profile.strings.intern(name), .module = module, .resolved = has_name};
    if (symbol != nullptr) {
      function.system_name =
          name == symbol->name ? function.name : profile.strings.intern(symbol->name);
      function.start = symbol->start;
      function.end = symbol->end;
    }
    profile.functions.add(function);
  }
  SourceFrames frames(profile, work.sources);
  for (size_t index = 0; index < work.locations.size(); ++index) {
    const auto function = id_at<FunctionId>(first_function + work.symbol_of_location[index]);
    frames.add(work.locations[index], index, function);
  }
}

}  // namespace

void symbolize(Profile& profile, BinaryStore& binaries, const ReadOptions& read_options,
               unsigned jobs) {
  const Pass pass("symbolize");
  IdVector<ModuleId, ModuleWork> work(profile.modules.size());
  for (const LocationId id : profile.locations.ids()) {
    if (profile.locations[id].frame_count == 0) {
      work[profile.mapping_of(id).module].locations.push_back(id);
    }
  }
  parallel_for(jobs, work.size(), [&](size_t index) {
    const auto id = id_at<ModuleId>(index);
    if (work[id].locations.empty()) return;
    Module& module = profile.modules[id];
    const Binary& binary = binaries.open(module);
    find_symbols(profile, id, binary, read_options, work[id]);
    work[id].sources = find_sources(profile, work[id].locations, binary, read_options, jobs);
    module.symbol_status = binary.status();
    if (module.kind == ModuleKind::jit && module.symbol_status == SymbolStatus::found &&
        std::ranges::count(work[id].symbols, nullptr, &NamedSymbol::symbol) > 0) {
      module.symbol_status = SymbolStatus::partial;
    }
    module.symbol_file = binary.symbol_file();
  });
  name_symbols(profile, work, read_options, jobs);
  reserve_for(profile, work);
  for (const ModuleId id : work.ids()) add_frames(profile, id, work[id]);
}

}  // namespace proflens
