// Many profiles that share their stacks, one by one: what questions over time are asked of.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/profile.h"
#include "views/match/key_rules.h"

namespace proflens {

struct ScannedStack {
  StackId stack{};
  double weight = 0;  // times the profile's scale
};

struct ScannedProfile {
  std::map<std::string, std::string> labels;  // with "day" and "week"
  int64_t day = 0;                            // since 1970
  std::string event;
  SampleType sample_type;  // as stored, but without decimals
  double scale = 1;
  double seconds = 0;  // 0 if unknown
  double total = 0;    // with idle time, and weight that has no stack
  double step = 0;     // what one sample adds to it
  std::vector<ScannedStack> stacks;

  const std::string& label(const std::string& key) const;  // empty if it has none
};

struct ScannedBatch {
  const Profile& tables;  // its rows mean nothing
  std::vector<ScannedProfile> profiles;
};

// Shows the visitor the profiles of the days that are wanted, a batch at a time and in a fixed
// order.
using WantsDay = std::function<bool(int64_t day)>;
using ProfileScan =
    std::function<void(const WantsDay&, const std::function<void(const ScannedBatch&)>&)>;
inline bool every_day(int64_t /*day*/) { return true; }

// What a sample type counts, equal for all that can be added, and what one of its units is in that.
struct CountedQuantity {
  SampleType sample_type;
  double factor = 1;
};
CountedQuantity counted_quantity(const std::string& event, const SampleType& sample_type);

// For each stack, whether it is time in which nothing ran. A stack without frames counts as that.
IdVector<StackId, uint8_t> idle_stacks(const Profile& tables);

enum class CostedFunction : uint32_t {};

// Numbers functions across batches. As in `diff`, clones and a JIT's tiers are one function; of a
// source file only the name counts, since each version may lie in another folder.
class CostedFunctions {
 public:
  CostedFunction find_or_add(std::string_view name, std::string_view file);
  IdVector<FunctionId, CostedFunction> of_batch(const Profile& tables);

  size_t size() const { return keys_.size(); }
  std::string_view name(CostedFunction id) const { return strings_[keys_[id][0]]; }
  std::string_view file(CostedFunction id) const { return strings_[keys_[id][1]]; }

 private:
  StringPool strings_;
  KeyRules rules_;
  IdVector<CostedFunction, std::array<StringId, 2>> keys_;
  HashMap<std::array<StringId, 2>, CostedFunction> by_spelling_;
  HashMap<std::array<StringId, 2>, CostedFunction> by_key_;
};

}  // namespace proflens
