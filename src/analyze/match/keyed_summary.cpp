#include "analyze/match/keyed_summary.h"

#include <algorithm>

#include "analyze/match/compared_summary.h"

namespace proflens {

KeyedSummary::KeyedSummary(Summary summary) : summary_(std::move(summary)) {
  auto& entries = summary_.entries;
  IdVector<EntryId, EntryId> merged_into(entries.size());
  size_t count = 0;
  for (const EntryId old : entries.ids()) {
    const SummaryEntry entry = entries[old];
    if (entry.self < 0 || entry.inclusive < 0) {
      throw Error::in_file(summary_.file, "coverage is not defined for negative weights");
    }
    has_files_ |= entry.file != StringId{};
    const auto [id, is_new] = index_.add(entry.name, entry.file);
    merged_into[old] = id;
    if (is_new) {
      entries[id] = entry;
      ++count;
      continue;
    }
    if (!add_listed_entry(entries[id], entry, summary_.total)) has_least_weights_ = true;
  }
  entries.resize(count);
  for (SummaryCall& call : summary_.calls) {
    call = {merged_into[call.caller], merged_into[call.callee], call.weight};
  }
}

double KeyedSummary::share(EntryId id, WeightKind kind) const {
  const double stated = summary_.entries[id].stated_fraction;
  if (!is_self(kind) && stated > 0) return stated;
  if (summary_.total <= 0) return 0;
  return static_cast<double>(weight(id, kind)) / static_cast<double>(summary_.total);
}

void KeyedSummary::find_matches(std::string_view name, std::string_view file,
                                std::vector<EntryId>& matches) const {
  matches.clear();
  const auto name_id = summary_.strings.find(name);
  if (!name_id) return;
  const auto add = [&](EntryId id) {
    if (id != no_id<EntryId> && is_weighed(id)) matches.push_back(id);
  };
  EntryId id = index_.first_named(*name_id);
  if (id == no_id<EntryId>) return;
  if (file.empty()) {
    for (; id != no_id<EntryId>; id = index_.next_namesake(id)) add(id);
    return;
  }
  if (this->file(id) == file) {
    add(id);
  } else if (const auto file_id = summary_.strings.find(file)) {
    add(index_.find(*name_id, *file_id));
  }
  if (matches.empty()) add(index_.find(*name_id, StringId{}));
}

}  // namespace proflens
