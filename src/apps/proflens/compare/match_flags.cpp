#include "apps/proflens/compare/match_flags.h"

#include <fmt/core.h>

#include "views/groups/idle_time.h"

namespace proflens {

void add_match_flags(CommandLine& line, KeyRules& rules) {
  line.section("Matching functions");
  const auto add_rewrite = [&rules](const std::string& text) {
    if (lower_case(text) == "chromeos") {
      rules.chromeos_boards = true;
      return;
    }
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError("'" + text + "' is neither FROM=TO nor the preset chromeos");
    }
    rules.rewrites.push_back({text.substr(0, equals), text.substr(equals + 1)});
  };
  line.repeatable("--rewrite", "FROM=TO|chromeos", add_rewrite,
                  "Replace text in the names and paths of all inputs; may repeat");
  line.flag("--ignore-files", rules.ignore_files, "Match by name alone");
  line.section("Options");
}

void add_weight_flag(CommandLine& line, std::optional<WeightKind>& weight,
                     const std::string& help) {
  line.choice("--weight", weight,
              {{"self", WeightKind::self}, {"inclusive", WeightKind::inclusive}}, help);
}

void leave_out_idle_time(AnyProfile& data, const LoadOptions& load, Diagnostics& diagnostics) {
  if (!load.wall && std::visit([](auto& input) { return remove_idle_time(input); }, data)) {
    diagnostics.note("idle time costs nothing, and is left out");
  }
}

}  // namespace proflens
