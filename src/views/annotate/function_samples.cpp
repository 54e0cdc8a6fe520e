#include "views/annotate/function_samples.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "model/short_name.h"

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

}  // namespace

std::vector<FunctionSamples> samples_by_function(const Profile& profile, EventId event) {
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
    tallies[stack[0]].add(
        {profile.weight_of(row), counts == no_id<SampleTypeId> ? 0 : profile.weights[counts][row]});
  }

  std::vector<FunctionSamples> functions;
  IdVector<FunctionId, size_t> places(profile.functions.size(), SIZE_MAX);
  for (const LocationId id : tallies.ids()) {
    if (tallies[id].empty()) continue;
    const FunctionId function = profile.frames_of(id).back().function;
    if (places[function] == SIZE_MAX) {
      places[function] = functions.size();
      functions.push_back({function});
    }
    functions[places[function]].counts.add(tallies[id]);
    functions[places[function]].locations.push_back({id, tallies[id]});
  }
  const auto identity = [&](const FunctionSamples& samples) {
    const Function& function = profile.functions[samples.function];
    return std::tuple(profile.name_of(samples.function),
                      std::string_view(profile.modules[function.module].path), function.start);
  };
  std::ranges::stable_sort(functions, [&](const auto& left, const auto& right) {
    if (left.counts.weight != right.counts.weight) return left.counts.weight > right.counts.weight;
    return identity(left) < identity(right);
  });
  return functions;
}

std::vector<const FunctionSamples*> functions_named(const Profile& profile,
                                                    std::span<const FunctionSamples> all,
                                                    std::string_view name) {
  const std::string scoped = "::" + std::string(name);
  const std::string in_package = "." + std::string(name);
  const auto closeness = [&](FunctionId id) {
    const std::string_view full = profile.name_of(id);
    if (full == name || profile.strings[profile.functions[id].system_name] == name) return 3;
    const std::string bare = bare_function_name(full);
    if (bare == name || bare.ends_with(scoped) || bare.ends_with(in_package) ||
        full.ends_with(scoped))
      return 2;
    return contains(full, name) ? 1 : 0;
  };
  std::vector<const FunctionSamples*> found;
  int best = 1;
  for (const FunctionSamples& samples : all) {
    const int its = closeness(samples.function);
    if (its > best) found.clear();
    best = std::max(best, its);
    if (its == best) found.push_back(&samples);
  }
  return found;
}

}  // namespace proflens
