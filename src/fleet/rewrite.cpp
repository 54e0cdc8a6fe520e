#include "fleet/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/option.h"
#include "base/text.h"
#include "exec/parallel.h"
#include "exec/progress.h"
#include "fleet/storage/batch_writer.h"

namespace proflens {
namespace {

constexpr uint64_t max_joined_bytes = uint64_t{32} << 20;

struct BatchPlan {
  BatchName batch;
  std::vector<int32_t> kept;
  bool drops_some = false;
};

// By day, and then by age.
template <class Predicate>
std::vector<BatchPlan> plan_batches(std::vector<CatalogEntry> catalog, const Predicate& drops) {
  const std::vector<BatchChoice> all = group_by_batch(catalog);
  std::erase_if(catalog, drops);
  std::map<BatchName, std::vector<int32_t>> kept;
  for (BatchChoice& choice : group_by_batch(catalog))
    kept[choice.batch] = std::move(choice.profiles);
  std::vector<BatchPlan> plans;
  plans.reserve(all.size());
  for (const auto& [batch, profiles] : all) {
    plans.push_back({batch, kept[batch], kept[batch].size() < profiles.size()});
  }
  std::ranges::stable_sort(plans, {}, [](const BatchPlan& plan) { return plan.batch.day; });
  return plans;
}

void rewrite_batches(Store& store, const std::vector<std::vector<BatchPlan>>& groups) {
  BatchWriter writer(store);
  size_t batch_count = 0;
  for (const auto& group : groups) batch_count += group.size();
  Progress progress("Rewriting", Progress::Unit::items, batch_count);
  for (const std::vector<BatchPlan>& group : groups) {
    std::vector<BatchName> old;
    in_order(
        std::min(store.jobs(), max_batches_in_memory), group.size(),
        [&](size_t at) {
          return group[at].kept.empty() ? Batch()
                                        : read_batch(store, group[at].batch, Detail::addresses);
        },
        [&](const Batch& batch) {
          const BatchPlan& plan = group[old.size()];
          writer.add(batch, plan.kept);
          old.push_back(plan.batch);
          progress.advance(1);
        });
    writer.flush();
    store.retire(old);
  }
}

std::set<std::string> ids_of(const std::vector<CatalogEntry>& entries) {
  std::set<std::string> ids;
  for (const CatalogEntry& entry : entries) ids.insert(entry.facts.id);
  return ids;
}

// The one id that begins so.
const std::string& whole_id(const Store& store, const std::set<std::string>& ids,
                            const std::string& typed) {
  const std::string beginning = lower_case(typed);
  const auto found = ids.lower_bound(beginning);
  if (found == ids.end() || !found->starts_with(beginning)) {
    throw Error::in_file(store.path(), fmt::format("no chosen profile has the id {}", typed));
  }
  if (const auto next = std::next(found); next != ids.end() && next->starts_with(beginning)) {
    throw Error::in_file(store.path(), fmt::format("{} could be {} or {}", typed, *found, *next));
  }
  return *found;
}

std::vector<CatalogEntry> choose_profiles(const Store& store, std::vector<CatalogEntry> chosen,
                                          ProfileChoice choice) {
  choice.filter.split_lists(chosen);
  require_known_labels(store, choice.filter, chosen);
  std::erase_if(chosen,
                [&](const CatalogEntry& entry) { return !choice.filter.matches(entry.facts); });
  if (choice.ids.empty()) return chosen;
  const std::set<std::string> matching = ids_of(chosen);
  std::set<std::string> named;
  for (const std::string& typed : choice.ids) named.insert(whole_id(store, matching, typed));
  std::erase_if(chosen, [&](const CatalogEntry& entry) { return !named.contains(entry.facts.id); });
  return chosen;
}

void restate(ProfileFacts& facts, const Relabelling& relabelling) {
  for (const std::string& key : relabelling.dropped_labels) facts.labels.erase(key);
  for (const auto& [key, value] : relabelling.facts.labels) facts.labels[key] = value;
  facts.scale = relabelling.facts.scale.value_or(facts.scale);
  facts.recorded = relabelling.facts.recorded.value_or(facts.recorded);
}

// Before anything is written, so that a refusal leaves the store as it was.
void check_new_scale(Store& store, const std::vector<CatalogEntry>& chosen, Thousandths scale) {
  for (const auto& [name, numbers] : group_by_batch(chosen)) {
    Batch batch = read_batch(store, name, Detail::functions);
    for (const int32_t number : numbers) {
      StoredProfile& profile = batch.profiles.at(number);
      profile.facts.scale = scale;
      check_scale(profile);
    }
  }
}

// They do not count until the old ones are dropped, since they are added later.
void write_relabelled_copies(Store& store, const std::vector<CatalogEntry>& chosen,
                             const Relabelling& relabelling) {
  BatchWriter writer(store);
  const std::vector<BatchChoice> batches = group_by_batch(chosen);
  Progress progress("Relabelling", Progress::Unit::items, batches.size());
  for (const auto& [name, numbers] : batches) {
    Batch batch = read_batch(store, name, Detail::addresses);
    for (const int32_t number : numbers) {
      StoredProfile& profile = batch.profiles.at(number);
      restate(profile.facts, relabelling);
      profile.facts.added =
          std::max(current_time(), Timestamp{static_cast<int64_t>(profile.facts.added) + 1});
      profile.metadata.duration_ns =
          relabelling.facts.duration_ns.value_or(profile.metadata.duration_ns);
    }
    writer.add(batch, numbers);
    progress.advance(1);
  }
  writer.flush();
}

std::vector<CatalogEntry> choose_removal(const Store& store, std::vector<CatalogEntry> catalog,
                                         const Removal& removal) {
  std::vector<CatalogEntry> chosen = without_duplicates(std::move(catalog));
  const size_t present = chosen.size();
  chosen = choose_profiles(store, std::move(chosen), removal.choice);
  if (present > 0 && chosen.size() == present && !removal.may_empty_store) {
    throw Error::in_file(store.path(), fmt::format("that would remove every profile, {} in all; "
                                                   "give {} if you mean it",
                                                   present, Option::all));
  }
  return chosen;
}

}  // namespace

void drop_copies(Store& store, std::vector<CatalogEntry> catalog,
                 const std::function<bool(const CatalogEntry&)>& drops) {
  std::vector<std::vector<BatchPlan>> groups;
  for (BatchPlan& plan : plan_batches(std::move(catalog), drops)) {
    if (plan.drops_some) groups.push_back({std::move(plan)});
  }
  // Batches that go whole go first: that needs no room on the disk, and makes some.
  std::ranges::stable_partition(groups, [](const auto& group) { return group[0].kept.empty(); });
  rewrite_batches(store, groups);
}

std::vector<CatalogEntry> preview_removal(Store& store, const Removal& removal) {
  const StoreLock lock = store.lock_for_reading();
  return choose_removal(store, read_catalog(store, store.batches()), removal);
}

size_t remove_profiles(Store& store, const Removal& removal) {
  const StoreLock lock = store.lock_for_rewriting();
  std::vector<CatalogEntry> catalog = read_catalog(store, store.batches());
  const std::set<std::string> doomed = ids_of(choose_removal(store, catalog, removal));
  drop_copies(store, std::move(catalog),
              [&](const CatalogEntry& entry) { return doomed.contains(entry.facts.id); });
  return doomed.size();
}

std::vector<CatalogEntry> relabel_profiles(Store& store, const Relabelling& relabelling) {
  const StoreLock lock =
      relabelling.is_dry_run ? store.lock_for_reading() : store.lock_for_rewriting();
  std::vector<CatalogEntry> catalog = read_catalog(store, store.batches());
  const std::vector<CatalogEntry> all = without_duplicates(catalog);
  std::vector<CatalogEntry> chosen = choose_profiles(store, all, relabelling.choice);
  if (chosen.empty())
    throw Error::in_file(store.path(), relabelling.choice.filter.explain_no_match(all));
  for (const std::string& key : relabelling.dropped_labels) {
    const auto has_it = [&](const CatalogEntry& entry) { return entry.facts.labels.contains(key); };
    if (std::ranges::none_of(chosen, has_it))
      throw Error::in_file(store.path(), unknown_key_message(chosen, key));
  }
  if (relabelling.facts.scale) check_new_scale(store, chosen, *relabelling.facts.scale);
  if (!relabelling.is_dry_run) {
    write_relabelled_copies(store, chosen, relabelling);
    const std::set<std::string> ids = ids_of(chosen);
    drop_copies(store, std::move(catalog),
                [&](const CatalogEntry& entry) { return ids.contains(entry.facts.id); });
  }
  for (CatalogEntry& entry : chosen) restate(entry.facts, relabelling);
  return chosen;
}

StoreSize measure_store(const Store& store) {
  const StoreLock lock = store.lock_for_reading();
  StoreSize size;
  for (const BatchName& batch : store.batches()) {
    ++size.batches;
    size.bytes += static_cast<int64_t>(store.bytes_of(batch));
  }
  return size;
}

void compact_store(Store& store) {
  const StoreLock lock = store.lock_for_rewriting();
  const auto is_duplicate = [](const CatalogEntry& entry) { return entry.is_duplicate; };
  std::vector<std::vector<BatchPlan>> groups;
  uint64_t group_bytes = 0;
  for (BatchPlan& plan : plan_batches(read_catalog(store, store.batches()), is_duplicate)) {
    const uint64_t bytes = store.bytes_of(plan.batch);
    if (bytes > max_joined_bytes / 2 && !plan.drops_some) continue;
    if (groups.empty() || groups.back()[0].batch.day != plan.batch.day ||
        group_bytes + bytes > max_joined_bytes) {
      groups.emplace_back();
      group_bytes = 0;
    }
    groups.back().push_back(std::move(plan));
    group_bytes += bytes;
  }
  std::erase_if(groups,
                [](const auto& group) { return group.size() == 1 && !group[0].drops_some; });
  rewrite_batches(store, groups);
}

}  // namespace proflens
