#include "cli/store_flags.h"

#include <algorithm>

#include "cli/flag_values.h"

namespace proflens {

void add_store_flags(CommandLine& line, StoreSelection& selection, const std::string& prefix) {
  line.repeatable(
      "--" + prefix + "where", "LABEL=VALUE",
      [&selection](const std::string& text) { selection.where.push_back(required_text(text)); },
      "Only a store's profiles with this label, or with != those without; may repeat");
  line.option(
      "--" + prefix + "since", "TIME",
      [&selection](const std::string& text) { selection.since = required_text(text); },
      "Only those recorded from then on: 2026-01-31 or 2026-01-31T14:30, in UTC");
  line.option(
      "--" + prefix + "until", "TIME",
      [&selection](const std::string& text) { selection.until = required_text(text); },
      "Only those recorded up to the end of that day, minute or second");
}

void override_selection(StoreSelection& selection, const StoreSelection& own) {
  const auto label_of = [](std::string_view text) { return trim(text.substr(0, text.find('='))); };
  std::erase_if(selection.where, [&](const std::string& shared) {
    return std::ranges::count(own.where, label_of(shared), label_of) > 0;
  });
  selection.where.insert(selection.where.end(), own.where.begin(), own.where.end());
  if (!own.since.empty()) selection.since = own.since;
  if (!own.until.empty()) selection.until = own.until;
}

}  // namespace proflens
