// The page of `diff --html`, from the runs of its two sides.
#include "apps/proflens/page_flags.h"
#include "apps/proflens/visual_input.h"
#include "base/text.h"
#include "page/profile_page.h"
#include "views/diff/change_meter.h"
#include "views/diff/diff_report.h"
#include "views/diff/diff_verdict.h"
#include "views/diff/findings.h"

namespace proflens {
namespace {

constexpr size_t headline_name_room = 80;
constexpr size_t packed_row_bytes = 60;  // at most, besides its name

PathSide drawn_side(const std::string& name, const DiffPageSide& side) {
  PathSide drawn{name};
  for (const Profile& profile : side.profiles) drawn.profiles.push_back(&profile);
  return drawn;
}

// A side is the mean of its runs' weights for a unit of work, or else of their shares.
std::vector<double> run_scales(const DiffPageSide& side, const ProfiledRun& first,
                               const Difference& difference) {
  std::vector<double> scales;
  for (const ProfiledRun& run : side.runs) {
    const double factor = difference.has_absolute
                              ? weight_factor(run, first, difference.options.same_unit)
                              : 1 / static_cast<double>(std::max<Weight>(run.weights.total, 1));
    scales.push_back(factor / static_cast<double>(side.runs.size()));
  }
  return scales;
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
                           const DiffPageSide& after, const LoadOptions& load,
                           Diagnostics& diagnostics) {
  const ProfiledRun& first = before.runs.front();
  ProfilePage page{.title = side_title(before, after) + " → " + side_title(after, before),
                   .notes = page_notes(load, diagnostics),
                   .paths = compared_path_profile(drawn_side("after", after),
                                                  drawn_side("before", before), true, load.jobs),
                   .comparison = PageComparison{&difference,
                                                {run_scales(after, first, difference),
                                                 run_scales(before, first, difference)}}};
  if (difference.has_absolute) page.paths.comparison = PathComparison::by_weight;

  PageNotes& notes = page.notes;
  notes.headline = FindingText(difference, printable, headline_name_room).headline();
  if (difference.gate) notes.headline.insert(0, gate_verdict(difference, printable) + ' ');
  notes.caveats = diff_notes(difference, printable);
  notes.caveats.push_back(diff_noise_sentence(difference));
  notes.caveats.push_back(drawing_caveat(page.paths));

  // The table has every row, so only the graph is held to a page's size.
  size_t table_bytes = 0;
  for (const DiffRow& row : difference.rows) table_bytes += row.name.size() + packed_row_bytes;
  return profile_page_text(page, default_page_bytes + table_bytes);
}

}  // namespace proflens
