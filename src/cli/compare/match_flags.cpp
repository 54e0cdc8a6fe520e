#include "cli/compare/match_flags.h"

#include <fmt/core.h>

namespace proflens {
namespace {

constexpr double near_miss_share_to_warn_of = 0.01;

}  // namespace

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
  line.option("--rewrite", "FROM=TO|chromeos", add_rewrite,
              "Replace text in the names and paths of all inputs; may repeat");
  line.flag("--ignore-files", rules.ignore_files, "Match by name alone");
  line.section("Options");
}

void add_weight_flag(CommandLine& line, std::optional<WeightKind>& weight,
                     const std::string& help) {
  line.choice("--weight", weight,
              {{"self", WeightKind::self}, {"inclusive", WeightKind::inclusive}}, help);
}

ProfileOrSummary load_keyed(Loader& loader, const std::string& path, const Needs& needs,
                            const KeyRules& rules) {
  ProfileOrSummary data = loader.load(path, needs);
  std::visit([&](auto& loaded) { apply_key_rules(loaded, rules); }, data);
  return data;
}

Summary summarize_loaded(const Profile& profile, Granularity granularity, bool with_calls,
                         unsigned jobs) {
  Summary summary = summarize(profile, granularity, with_calls, jobs);
  summary.has_inclusive = profile.origin.has_stacks;
  return summary;
}

std::optional<MeasureId> sample_measure(const Profile& profile) {
  for (const MeasureId id : profile.measures.ids()) {
    if (profile.measures[id] == Measure{"samples", "count"}) return id;
  }
  return std::nullopt;
}

void warn_of_near_misses(const std::vector<NearMiss>& misses, double share, std::string_view whose,
                         Diagnostics& diagnostics) {
  if (misses.empty() || share < near_miss_share_to_warn_of) return;
  diagnostics.warn(fmt::format(
      "{:.1f}% of {} is in functions that match but for their paths or template arguments, such "
      "as {}; try {}",
      100 * share, whose, printable(misses.front().name), printable(misses.front().remedy())));
}

}  // namespace proflens
