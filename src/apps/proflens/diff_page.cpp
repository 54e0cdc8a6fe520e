// The page of `diff --html`, from the runs of its two sides.
#include "apps/proflens/page_flags.h"
#include "apps/proflens/visual_input.h"
#include "base/text.h"
#include "page/profile_page.h"
#include "views/diff/diff_report.h"

namespace proflens {
namespace {

constexpr size_t diff_page_rows = 1000;

PathSide pooled_side(const std::string& name, const DiffPageSide& side) {
  PathSide pooled{name};
  double work = 0;
  for (const ProfiledRun& run : side.runs) work += run.work.value_or(1);
  for (const Profile& profile : side.profiles) pooled.profiles.push_back(&profile);
  pooled.scale = 1 / work;
  return pooled;
}

// Folders are shown only where the files' names do not tell the sides apart.
std::string side_title(const DiffPageSide& side, const DiffPageSide& opposite) {
  std::string first = side.profiles[0].metadata.file;
  if (base_name(first) != base_name(opposite.profiles[0].metadata.file))
    first = std::string(base_name(first));
  const size_t others = side.profiles.size() - 1;
  return others == 0 ? first : fmt::format("{} and {} more", first, others);
}

}  // namespace

std::string diff_page_text(const Difference& difference, const DiffPageSide& before,
                           const DiffPageSide& after, unsigned jobs, Diagnostics& diagnostics) {
  ProfilePage page{.title = side_title(before, after) + " → " + side_title(after, before),
                   .paths = compared_path_profile(pooled_side("after", after),
                                                  pooled_side("before", before), true, jobs)};
  if (difference.has_absolute) page.paths.comparison = PathComparison::by_weight;
  page.tables.push_back({"Changes", difference_table(difference, diff_page_rows), false});
  page.notes = {difference_flat_profile(difference, diff_page_rows)};
  if (difference.has_spread() || difference.per_work) {
    page.notes.push_back(
        fmt::format("The graph and the functions add up each side's runs, and divide by {}.",
                    difference.per_work ? "their work" : "their number"));
  }
  add_page_notes(page, diagnostics);
  return profile_page_text(page);
}

}  // namespace proflens
