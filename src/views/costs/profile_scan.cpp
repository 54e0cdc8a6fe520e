#include "views/costs/profile_scan.h"

#include "base/text.h"
#include "model/event_name.h"
#include "views/costs/label_values.h"
#include "views/groups/idle_time.h"

namespace proflens {

const std::string& ScannedProfile::label(const std::string& key) const {
  static const std::string none;
  const auto found = labels.find(key);
  return found == labels.end() ? none : found->second;
}

CountedQuantity counted_quantity(const std::string& event, const SampleType& sample_type) {
  const std::string_view name =
      sample_type.name == "period" ? without_event_modifiers(event) : unscaled_name(sample_type);
  CountedQuantity quantity{{std::string(name), sample_type.unit}};
  if (is_cpu_time(quantity.sample_type)) quantity.sample_type.name = "cpu";
  if (const auto unit = find_scaled_unit(sample_type.unit)) {
    quantity.sample_type.unit = unit->dimension == Dimension::time ? "nanoseconds" : "bytes";
    quantity.factor = unit->factor;
  }
  return quantity;
}

IdVector<StackId, uint8_t> idle_stacks(const Profile& tables) {
  const GroupSubjects subjects(tables);
  IdVector<FunctionId, uint8_t> idle_functions;
  for (const FunctionId id : tables.functions.ids())
    idle_functions.add(is_idle(subjects.of(id)) ? 1 : 0);
  IdVector<StackId, uint8_t> idle;
  for (const StackId id : tables.stacks.ids()) {
    const Stack stack = tables.stacks[id];
    idle.add(stack.empty() ? 1 : idle_functions[tables.frames_of(stack.front()).back().function]);
  }
  return idle;
}

CostedFunction CostedFunctions::find_or_add(std::string_view name, std::string_view file) {
  std::array key{strings_.intern(name), strings_.intern(base_name(file))};
  const auto [spelled, is_new_spelling] = by_spelling_.try_emplace(key);
  if (!is_new_spelling) return spelled->second;
  KeyInterner(strings_, rules_).apply_to_name(key[0], key[1]);
  key[1] = strings_.intern(std::string(base_name(strings_[key[1]])));
  const auto [keyed, is_new] = by_key_.try_emplace(key);
  if (is_new) keyed->second = keys_.add(key);
  return spelled->second = keyed->second;
}

IdVector<FunctionId, CostedFunction> CostedFunctions::of_batch(const Profile& tables) {
  IdVector<FunctionId, CostedFunction> ids;
  for (const Function& function : tables.functions) {
    ids.add(find_or_add(tables.strings[function.name], tables.strings[function.file]));
  }
  return ids;
}

}  // namespace proflens
