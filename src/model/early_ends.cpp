#include "model/early_ends.h"

#include <fmt/core.h>

#include "base/text.h"

namespace proflens {

std::string EarlyEnds::text() const {
  return fmt::format("{:.1f}% of the stacks ({} of {}) ended early, so outer callers are missing",
                     100.0 * static_cast<double>(count) / static_cast<double>(examined), count,
                     examined);
}

bool EarlyEnds::add_from_text(std::string_view comment) {
  std::string_view rest = comment.substr(comment.find('(') + 1);
  const auto early = parse_integer<uint64_t>(take_word(rest));
  take_word(rest);
  const auto all = parse_integer<uint64_t>(trim(rest.substr(0, rest.find(')'))));
  if (!early || !all || EarlyEnds{*early, *all}.text() != comment) return false;
  add({*early, *all});
  return true;
}

}  // namespace proflens
