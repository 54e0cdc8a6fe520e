#include "views/annotate/function_samples.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "base/hash.h"
#include "base/text.h"
#include "elf/demangle.h"
#include "model/short_name.h"
#include "symbolize/binary.h"

namespace proflens {
namespace {

// "ns::List<int>::add(int)" gives "ns::List::add", and "add.isra.0" gives "add". Go's "main.add"
// stays.
std::string bare_function_name(std::string_view name) {
  std::string bare = short_name(name);
  for (const char* suffix :
       {" [clone ", "@", ".cold", ".constprop.", ".isra.", ".llvm.", ".lto_priv.", ".part."}) {
    bare.resize(std::min(bare.find(suffix), bare.size()));
  }
  return bare;
}

NameMatch match_of(const Profile& profile, FunctionId id, std::string_view name) {
  const std::string_view full = profile.name_of(id);
  const std::string_view system_name = profile.strings[profile.functions[id].system_name];
  if (full == name || system_name == name || is_name_with_parameters(name, full, system_name))
    return NameMatch::exact;
  const std::string bare = bare_function_name(full);
  const auto ends_with_name = [&](std::string_view text, std::string_view separator) {
    return text.ends_with(name) && text.substr(0, text.size() - name.size()).ends_with(separator);
  };
  if (bare == name || ends_with_name(bare, "::") || ends_with_name(bare, ".") ||
      ends_with_name(full, "::"))
    return NameMatch::bare;
  return contains(full, name) ? NameMatch::part : NameMatch::none;
}

SampleTotals totals_of(const Profile& profile, RowId row, SampleTypeId counts) {
  return {profile.weight_of(row), counts == no_id<SampleTypeId> ? 0 : profile.weights[counts][row]};
}

IdVector<LocationId, SampleTotals> leaf_totals(const Profile& profile, EventId event) {
  const SampleTypeId counts = profile.sample_counts();
  IdVector<LocationId, SampleTotals> tallies(profile.locations.size());
  for (const RowId row : profile.rows.ids()) {
    // Stacks and counts are scattered over memory.
    if (constexpr size_t ahead = 12; index_of(row) + (2 * ahead) < profile.rows.size()) {
      __builtin_prefetch(profile.stack_of(id_at<RowId>(index_of(row) + (2 * ahead))).data());
      const Stack soon = profile.stack_of(id_at<RowId>(index_of(row) + ahead));
      if (!soon.empty()) __builtin_prefetch(&tallies[soon[0]]);
    }
    const Stack stack = profile.stack_of(row);
    if (stack.empty() || (event != no_id<EventId> && profile.context_of(row).event != event)) {
      continue;
    }
    tallies[stack[0]].add(totals_of(profile, row, counts));
  }
  return tallies;
}

// Each sample counts once, at the innermost call that a wanted function made.
IdVector<LocationId, SampleTotals> call_totals(const Profile& profile,
                                               const IdVector<LocationId, FunctionId>& wanted_at) {
  const SampleTypeId counts = profile.sample_counts();
  IdVector<LocationId, SampleTotals> tallies(profile.locations.size());
  for (const RowId row : profile.rows.ids()) {
    const Stack stack = profile.stack_of(row);
    const auto call = std::ranges::find_if(
        stack, [&](LocationId id) { return wanted_at[id] != no_id<FunctionId>; });
    if (call != stack.end()) tallies[*call].add(totals_of(profile, row, counts));
  }
  return tallies;
}

void sort_heaviest_first(const Profile& profile, std::vector<FunctionSamples>& functions) {
  const auto identity = [&](const FunctionSamples& samples) {
    const Function& function = profile.functions[samples.function];
    return std::tuple(profile.name_of(samples.function),
                      std::string_view(profile.modules[function.module].path), function.start);
  };
  std::ranges::stable_sort(functions, [&](const auto& left, const auto& right) {
    if (left.counts.weight != right.counts.weight) return left.counts.weight > right.counts.weight;
    return identity(left) < identity(right);
  });
}

// `function_at` gives the function, inlined or not, that a location counts for; or no_id.
template <class FunctionAt>
std::vector<FunctionSamples> grouped_by_function(const Profile& profile,
                                                 const IdVector<LocationId, SampleTotals>& tallies,
                                                 const FunctionAt& function_at) {
  std::vector<FunctionSamples> functions;
  HashMap<std::array<uint64_t, 2>, size_t> places;
  for (const LocationId id : tallies.ids()) {
    const FunctionId function = tallies[id].empty() ? no_id<FunctionId> : function_at(id);
    if (function == no_id<FunctionId>) continue;
    const FunctionId host = profile.frames_of(id).back().function;
    const auto [place, is_new] =
        places.try_emplace({index_of(host), index_of(function)}, functions.size());
    if (is_new)
      functions.push_back(
          {.function = host, .inlined = function == host ? no_id<FunctionId> : function});
    functions[place->second].counts.add(tallies[id]);
    functions[place->second].locations.push_back({id, tallies[id]});
  }
  sort_heaviest_first(profile, functions);
  return functions;
}

// Sets `inlined_at` where one of the module's sampled addresses is in a copy of a wanted function.
void find_inlined_copies(const Profile& profile, const Binary& binary,
                         std::span<const LocationId> sampled,
                         const HashMap<std::string_view, FunctionId>& wanted, unsigned jobs,
                         IdVector<LocationId, FunctionId>& inlined_at) {
  std::multimap<uint64_t, LocationId> by_address;
  for (const LocationId id : sampled) {
    if (const auto address =
            binary.link_address(profile.mapping_of(id), profile.locations[id].address))
      by_address.emplace(*address, id);
  }
  std::vector<uint64_t> addresses;
  for (const auto& [address, id] : by_address) {
    if (addresses.empty() || addresses.back() != address) addresses.push_back(address);
  }
  const SourcePoints found = binary.locate(addresses, SourceDetail::scopes, jobs);
  HashMap<std::string_view, FunctionId> of_scope_name;
  for (const auto& [address, id] : by_address) {
    if (wanted.contains(profile.name_of(profile.frames_of(id).back().function))) continue;
    const SourceScope* scope =
        found.points[std::ranges::lower_bound(addresses, address) - addresses.begin()].scope;
    for (; scope != nullptr && scope->caller != nullptr; scope = scope->caller) {
      const auto [entry, is_new] = of_scope_name.try_emplace(scope->name, no_id<FunctionId>);
      if (const auto same = is_new ? wanted.find(demangle(scope->name)) : wanted.end();
          same != wanted.end())
        entry->second = same->second;
      if (entry->second != no_id<FunctionId>) inlined_at[id] = entry->second;
    }
  }
}

}  // namespace

std::vector<FunctionSamples> samples_by_function(const Profile& profile, EventId event) {
  return grouped_by_function(profile, leaf_totals(profile, event),
                             [&](LocationId id) { return profile.frames_of(id).back().function; });
}

void add_inlined_copies(const Profile& profile, BinaryStore& binaries, unsigned jobs,
                        std::vector<FunctionSamples>& functions) {
  HashMap<std::string_view, FunctionId> wanted;
  std::map<ModuleId, std::vector<LocationId>> sampled;
  for (const FunctionSamples& samples : functions) {
    wanted.try_emplace(profile.name_of(samples.function), samples.function);
    sampled.try_emplace(profile.functions[samples.function].module);
  }
  const IdVector<LocationId, SampleTotals> leaves = leaf_totals(profile, no_id<EventId>);
  for (const LocationId id : leaves.ids()) {
    const auto module =
        leaves[id].empty() ? sampled.end() : sampled.find(profile.mapping_of(id).module);
    if (module != sampled.end()) module->second.push_back(id);
  }
  IdVector<LocationId, FunctionId> inlined_at(leaves.size(), no_id<FunctionId>);
  for (const auto& [module, locations] : sampled) {
    find_inlined_copies(profile, binaries.open(profile.modules[module]), locations, wanted, jobs,
                        inlined_at);
  }
  std::ranges::move(
      grouped_by_function(profile, leaves, [&](LocationId id) { return inlined_at[id]; }),
      std::back_inserter(functions));
  sort_heaviest_first(profile, functions);
}

NamedSamples samples_named(const Profile& profile, std::string_view name) {
  for (const std::string_view mark : {" (idle)", " (inline)", " (partial-inline)"}) {
    if (name.ends_with(mark)) name.remove_suffix(mark.size());
  }
  IdVector<FunctionId, NameMatch> matches;
  for (const FunctionId id : profile.functions.ids()) matches.add(match_of(profile, id, name));
  const IdVector<LocationId, SampleTotals> leaves = leaf_totals(profile, no_id<EventId>);
  for (const NameMatch match : {NameMatch::exact, NameMatch::bare, NameMatch::part}) {
    if (std::ranges::count(matches, match) == 0) continue;
    IdVector<LocationId, FunctionId> wanted_at(profile.locations.size(), no_id<FunctionId>);
    for (const LocationId id : wanted_at.ids()) {
      for (const Frame& frame : profile.frames_of(id)) {  // so the outermost stays
        if (matches[frame.function] == match) wanted_at[id] = frame.function;
      }
    }
    const auto function_at = [&](LocationId id) { return wanted_at[id]; };
    NamedSamples found{match, grouped_by_function(profile, leaves, function_at)};
    if (found.functions.empty()) {
      found.functions = grouped_by_function(profile, call_totals(profile, wanted_at), function_at);
      for (FunctionSamples& samples : found.functions) samples.is_of_calls = true;
    }
    if (!found.functions.empty()) return found;
  }
  return {};
}

}  // namespace proflens
