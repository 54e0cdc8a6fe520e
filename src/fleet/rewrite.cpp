#include "fleet/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/in_order.h"
#include "base/progress.h"
#include "base/text.h"
#include "fleet/batch_writer.h"

namespace proflens {
namespace {

constexpr uint64_t most_joined_bytes = uint64_t{32} << 20;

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
        std::min(store.jobs(), most_batches_in_memory), group.size(),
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

std::set<std::string> ids_to_remove(const Store& store, const std::vector<CatalogEntry>& catalog,
                                    const ProfileFilter& filter) {
  std::vector<ProfileFacts> present;
  std::set<std::string> ids;
  for (const CatalogEntry& entry : catalog) {
    if (entry.is_duplicate) continue;
    present.push_back(entry.facts);
    if (filter.matches(entry.facts)) ids.insert(entry.facts.id);
  }
  if (ids.empty()) throw Error::in_file(store.path(), filter.explain_no_match(present));
  // With != a mistyped label would match every profile.
  if (const auto label = filter.label_lacking_in(present)) {
    throw Error::in_file(store.path(), fmt::format("no profile has the label {}", *label));
  }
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

}  // namespace

size_t remove_profiles(Store& store, const ProfileFilter& filter,
                       const std::vector<std::string>& ids) {
  const StoreLock lock = store.lock_for_rewriting();
  // Of all days, since the copy of a profile that counts may lie outside the filter's.
  std::vector<CatalogEntry> catalog = read_catalog(store, store.batches());
  const std::set<std::string> matching = ids_to_remove(store, catalog, filter);
  std::set<std::string> doomed;
  for (const std::string& typed : ids) doomed.insert(whole_id(store, matching, typed));
  if (ids.empty()) doomed = matching;

  const auto is_doomed = [&](const CatalogEntry& entry) { return doomed.contains(entry.facts.id); };
  std::vector<std::vector<BatchPlan>> groups;
  for (BatchPlan& plan : plan_batches(std::move(catalog), is_doomed)) {
    if (plan.drops_some) groups.push_back({std::move(plan)});
  }
  // Batches that go whole go first: that needs no room on the disk, and makes some.
  std::ranges::stable_partition(groups, [](const auto& group) { return group[0].kept.empty(); });
  rewrite_batches(store, groups);
  return doomed.size();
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
    if (bytes > most_joined_bytes / 2 && !plan.drops_some) continue;
    if (groups.empty() || groups.back()[0].batch.day != plan.batch.day ||
        group_bytes + bytes > most_joined_bytes) {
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
