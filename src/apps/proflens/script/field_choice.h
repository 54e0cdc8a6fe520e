#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/script/script_style.h"

namespace proflens {

// What the -F flags of `script` say.
class ScriptFieldChoice {
 public:
  // A list of fields, or of changes to the default one, perhaps after a kind of event such as
  // "hw:".
  void add(std::string_view list);

  bool is_named(ScriptField field) const;
  // For some event, given whether that has it by default.
  bool may_show(ScriptField field, bool by_default) const;
  // Throws if a field was named that no event has.
  IdVector<EventId, ScriptEventStyle> styles(const Profile& profile, bool hides_chains) const;

 private:
  struct Change {
    std::optional<uint32_t> event_type;
    bool replaces = false;
    ScriptFields added;
    ScriptFields removed;
  };

  ScriptEventStyle style_of(const Profile& profile, const Event& sampled, bool hides_chains) const;

  std::vector<Change> changes_;
};

}  // namespace proflens
