#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/string_pool.h"
#include "base/weight.h"
#include "model/sample_type.h"

namespace proflens {

enum class EntryId : uint32_t {};

// A function, or at another granularity a file, line or address.
struct FlatEntry {
  StringId name{};
  StringId file{};
  StringId module{};
  uint32_t line = 0;
  uint64_t address = 0;
  bool in_kernel = false;
  bool knows_inclusive = true;  // else `inclusive` is only the least that it can be
  StringId program{};           // that ran the module, where a listing names both
  Weight self = 0;
  Weight inclusive = 0;        // recursion counts once
  double stated_fraction = 0;  // a fleet table's own figure for the inclusive share, else 0
  // As the input has them, where `name` and `file` have been made keys to compare by.
  StringId listed_name{};
  StringId listed_file{};
};

struct FlatCall {
  EntryId caller{};
  EntryId callee{};
  Weight weight = 0;
};

// How our callgrind files say `has_nested_calls`.
constexpr std::string_view nested_calls_description = "Recursion: counted in each nested call";

// What is left of a profile without its stacks, and all that a listing or a fleet table has.
struct FlatProfile {
  std::string file;
  std::string format;
  SampleType sample_type;
  Weight total = 0;           // stored, since listings are often cut short
  bool is_cut_short = false;  // as in ProfileMetadata; `total` is then too small as well
  bool has_self = false;
  bool has_inclusive = false;
  bool has_calls = false;
  bool has_nested_calls = false;  // a call's weight counts again for each call that it is inside
  StringPool strings;
  IdVector<EntryId, FlatEntry> entries;
  std::vector<FlatCall> calls;
  int64_t period = 1;  // the events that a weight of 1 stands for, where weights count samples
};

// Adds to a flat profile and merges what is equal.
class FlatProfileBuilder {
 public:
  explicit FlatProfileBuilder(FlatProfile& flat_profile) : flat_profile_(flat_profile) {}

  // The entry with this name, file, module, line and address. Its weights are left to the caller.
  EntryId entry(const FlatEntry& key) {
    const auto [found, is_new] = entries_.try_emplace(
        {index_of(key.name), index_of(key.file), index_of(key.module), key.line, key.address});
    if (is_new) found->second = flat_profile_.entries.add(key);
    return found->second;
  }
  void add_call(EntryId caller, EntryId callee, Weight weight) {
    const auto [found, is_new] = calls_.try_emplace({caller, callee}, flat_profile_.calls.size());
    if (is_new) flat_profile_.calls.push_back({caller, callee});
    add_weight(flat_profile_.calls[found->second].weight, weight);
  }
  bool has_call(EntryId caller, EntryId callee) const {
    return calls_.contains(std::array{caller, callee});
  }

 private:
  FlatProfile& flat_profile_;
  HashMap<std::array<uint64_t, 5>, EntryId> entries_;
  HashMap<std::array<EntryId, 2>, size_t> calls_;
};

// Adds an entry of a listing to another with the same key. Returns false if one may have called
// the other: the inclusive weight of the sum is then only the least that it can be.
bool add_listed_entry(FlatEntry& sum, const FlatEntry& other, Weight total);

// Numbers pairs of a name and a source file, in the order in which they first come.
// Most names have one file, so only their same-named functions cost a place in a hash table.
class FunctionIndex {
 public:
  // The id, and whether it is new.
  std::pair<EntryId, bool> add(StringId name, StringId file);

  // These return no_id when there is none.
  EntryId find(StringId name, StringId file) const;
  EntryId first_named(StringId name) const {
    return index_of(name) < first_named_.size() ? first_named_[name] : no_id<EntryId>;
  }
  EntryId next_same_named(EntryId id) const { return links_[id].next_same_named; }

 private:
  struct Link {
    StringId file;
    EntryId next_same_named;
  };
  IdVector<StringId, EntryId> first_named_;
  IdVector<EntryId, Link> links_;
  HashMap<std::array<StringId, 2>, EntryId> same_named_;
};

}  // namespace proflens
