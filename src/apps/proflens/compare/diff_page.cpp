#include "apps/proflens/compare/diff_page.h"

#include "apps/proflens/visual/visual_input.h"
#include "base/text.h"
#include "page/profile_page.h"
#include "render/prose.h"
#include "views/diff/text/diff_report.h"
#include "views/diff/text/diff_verdict.h"
#include "views/diff/text/findings.h"

namespace proflens {
namespace {

constexpr size_t headline_name_room = 80;
constexpr size_t packed_row_bytes = 60;  // at most, besides its name

// `first` is the side's first run among all.
PathSide drawn_side(const std::string& name, const LoadedSide& side, size_t first,
                    const Difference& difference) {
  PathSide drawn{name};
  for (size_t run = 0; run < side.profiles.size(); ++run) {
    if (!difference.leaves_out(first + run)) drawn.profiles.push_back(&side.profiles[run]);
  }
  return drawn;
}

// Folders are shown only where the files' names do not tell the sides apart.
std::string side_title(const PathSide& side, const PathSide& opposite) {
  const bool needs_folder =
      base_name(side.profiles[0]->metadata.file) == base_name(opposite.profiles[0]->metadata.file);
  return first_few_in_words(side.profiles, 1, [&](const Profile* profile) {
    return needs_folder ? profile->metadata.file : std::string(base_name(profile->metadata.file));
  });
}

}  // namespace

std::string diff_page_text(const Difference& difference, const std::array<LoadedSide, 2>& sides,
                           const LoadOptions& load, Diagnostics& diagnostics) {
  const PathSide before = drawn_side("before", sides[0], 0, difference);
  const PathSide after = drawn_side("after", sides[1], sides[0].runs.size(), difference);
  ProfilePage page{.title = side_title(before, after) + " → " + side_title(after, before),
                   .notes = page_notes(load, diagnostics),
                   .paths = compared_path_profile(after, before, true, load.jobs),
                   .difference = &difference};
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
