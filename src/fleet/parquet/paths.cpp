
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/hash.h"
#include "fleet/parquet/columns.h"
#include "fleet/parquet/dictionary.h"
#include "load/store/shared_roots.h"

namespace proflens {
namespace {

// Returns the site of each location.
std::vector<LocationId> derive_sites(const LocationTable& locations, const MappingTable& mappings,
                                     SiteTable& sites) {
  std::vector<LocationId> site_of;
  HashMap<std::string, LocationId> known;
  std::string key;
  const auto add_to_key = [&](auto number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  for (const int32_t row : locations.location) {
    const int32_t module = mappings.module[locations.mapping[row]];
    const auto functions = locations.functions[row];
    const auto files = locations.files[row];
    key.clear();
    add_to_key(module);
    for (size_t at = 0; at < functions.size(); ++at) {
      add_to_key(functions[at]);
      add_to_key(files[at].size());
      key += files[at];
    }
    const auto [entry, is_new] = known.try_emplace(key, id_at<LocationId>(sites.site.size()));
    site_of.push_back(entry->second);
    if (!is_new) continue;
    sites.site.push_back(static_cast<int32_t>(entry->second));
    sites.module.push_back(module);
    sites.functions.add(functions);
    sites.files.add(files);
  }
  return site_of;
}

bool is_before_from_root(Stack left, Stack right) {
  return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend());
}

}  // namespace

void derive_paths(DictionaryTables& tables) {
  const std::vector<LocationId> site_of =
      derive_sites(tables.locations, tables.mappings, tables.sites);
  StackTable paths;
  std::vector<LocationId> chain;
  for (const int32_t row : tables.stacks.stack) {
    const auto locations = tables.stacks.locations[row];
    chain.resize(locations.size());
    std::ranges::transform(locations, chain.begin(), [&](int32_t id) { return site_of[id]; });
    tables.stacks.path.push_back(static_cast<int32_t>(paths.intern(chain)));
  }

  const auto path_at = [&](int32_t id) { return paths[id_at<StackId>(id)]; };
  PathTable& table = tables.paths;
  table.path.resize(paths.size());
  std::iota(table.path.begin(), table.path.end(), 0);
  IdColumn order = table.path;
  std::ranges::sort(order, is_before_from_root, path_at);
  IdColumn row_of(order.size());
  Stack before;
  for (const int32_t row : table.path) {
    row_of[order[row]] = row;
    const Stack path = path_at(order[row]);
    const size_t shared = shared_root_depth(path, std::exchange(before, path));
    table.shared.push_back(static_cast<int32_t>(shared));
    for (const LocationId site : path.first(path.size() - shared)) {
      table.sites.items.push_back(static_cast<int32_t>(site));
    }
    table.sites.close();
  }
  for (int32_t& path : tables.stacks.path) path = row_of[path];
}

void decode_paths(const DictionaryTables& tables, Profile& to) {
  const SiteTable& sites = tables.sites;
  require_numbered("sites", sites.site);
  require_ids("sites.module", sites.module, to.modules.size());
  to.mappings.clear();
  for (const ModuleId module : to.modules.ids())
    to.mappings.add({.module = module, .absolute = true});
  decode_frames("sites", sites.functions, sites.files, to);
  for (const int32_t row : sites.site) {
    to.locations[id_at<LocationId>(row)].mapping = id_at<MappingId>(sites.module[row]);
  }

  const PathTable& paths = tables.paths;
  require_numbered("paths", paths.path);
  require_ids("paths.sites", paths.sites.items, to.locations.size());
  to.stacks = decode_stacks(paths.sites, paths.shared);
}

}  // namespace proflens
