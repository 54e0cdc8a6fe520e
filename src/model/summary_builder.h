#pragma once

#include <array>

#include "base/hash.h"
#include "model/summary.h"

namespace proflens {

// Adds to a summary and merges what is equal.
class SummaryBuilder {
 public:
  explicit SummaryBuilder(Summary& summary) : summary_(summary) {}

  // The entry with this name, file, module, line and address. Its weights are left to the caller.
  EntryId entry(const SummaryEntry& key) {
    const auto [found, is_new] = entries_.try_emplace(
        {index_of(key.name), index_of(key.file), index_of(key.module), key.line, key.address});
    if (is_new) found->second = summary_.entries.add(key);
    return found->second;
  }
  void add_call(EntryId caller, EntryId callee, Weight weight) {
    const auto [found, is_new] = calls_.try_emplace({caller, callee}, summary_.calls.size());
    if (is_new) summary_.calls.push_back({caller, callee});
    add_weight(summary_.calls[found->second].weight, weight);
  }
  bool has_call(EntryId caller, EntryId callee) const {
    return calls_.contains(std::array{caller, callee});
  }

 private:
  Summary& summary_;
  HashMap<std::array<uint64_t, 5>, EntryId> entries_;
  HashMap<std::array<EntryId, 2>, size_t> calls_;
};

}  // namespace proflens
