#include "write/cwp_tables.h"

#include <algorithm>
#include <tuple>

#include "model/cwp.h"
#include "query/summarize.h"
#include "render/table.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

struct CwpOutputRow {
  Weight count;
  std::array<std::string_view, 3> texts;
  double fraction = 0;
};

std::string_view or_cwp_unknown(std::string_view text) {
  return text.empty() ? cwp::unknown : text;
}

void sort_cwp_rows(std::vector<CwpOutputRow>& rows, const FlatProfile& flat_profile) {
  std::erase_if(rows, [](const CwpOutputRow& row) { return row.count == 0; });
  std::ranges::sort(rows, [](const CwpOutputRow& a, const CwpOutputRow& b) {
    return std::tie(b.count, a.texts) < std::tie(a.count, b.texts);
  });
  if (!rows.empty() && rows.back().count < 0) {
    throw Error::in_file(flat_profile.file, "a CWP table cannot hold negative weights");
  }
}

// One entry for each name and file, since whoever reads the table adds up the rows of a key.
IdVector<EntryId, FlatEntry> entries_by_key(const FlatProfile& flat_profile) {
  FunctionIndex index;
  IdVector<EntryId, FlatEntry> entries;
  for (FlatEntry entry : flat_profile.entries) {
    // With no stacks, a function's own weight is all that is known to be inside it.
    if (!flat_profile.has_inclusive) entry.inclusive = entry.self;
    const auto [id, is_new] = index.add(entry.name, entry.file);
    if (is_new) {
      entries.add(entry);
      continue;
    }
    const bool is_exact = add_listed_entry(entries[id], entry, flat_profile.total);
    entries[id].knows_inclusive &= is_exact && entry.knows_inclusive;
  }
  return entries;
}

}  // namespace

FlatProfile summarize_for_cwp(const Profile& profile, bool with_calls) {
  FlatProfile flat_profile;
  FunctionIndex index;
  const FrameView frames(profile);
  const EntryOfFrame entry_of_frame = frames.map(no_id<EntryId>, [&](FrameId frame) {
    const FlatEntry entry =
        entry_for(profile, frames[frame], Granularity::function, flat_profile.strings);
    const auto [id, is_new] = index.add(entry.name, entry.file);
    if (is_new) flat_profile.entries.add(entry);
    return id;
  });
  weigh_flat_profile(flat_profile, frames, entry_of_frame, with_calls, 1);
  return flat_profile;
}

void write_cwp_inclusive(Output& out, const FlatProfile& flat_profile) {
  if (!flat_profile.has_inclusive && !flat_profile.has_self) {
    throw Error::in_file(flat_profile.file, "the input has no weights of functions, only of calls");
  }
  const StringPool& strings = flat_profile.strings;
  std::vector<CwpOutputRow> rows;
  rows.reserve(flat_profile.entries.size());
  for (const FlatEntry& entry : entries_by_key(flat_profile)) {
    if (!entry.knows_inclusive) continue;
    const Weight count = entry.inclusive;
    const double share = flat_profile.total == 0
                             ? 0
                             : static_cast<double>(count) / static_cast<double>(flat_profile.total);
    rows.push_back({count,
                    {strings[entry.name], strings[entry.file], strings[entry.module]},
                    entry.stated_fraction > 0 ? entry.stated_fraction : share});
  }
  sort_cwp_rows(rows, flat_profile);
  out.print("{},{},{},{},{}\n", cwp::function_column, cwp::file_column, cwp::module_column,
            cwp::count_column, cwp::fraction_column);
  for (const CwpOutputRow& row : rows) {
    for (const std::string_view text : row.texts) out.print("{},", csv_field(or_cwp_unknown(text)));
    out.print("{},{}\n", exact_decimal(row.count, flat_profile.sample_type.decimals), row.fraction);
  }
}

void write_cwp_pairwise(Output& out, const FlatProfile& flat_profile) {
  if (!flat_profile.has_calls || flat_profile.calls.empty()) {
    throw Error::in_file(flat_profile.file, "the input has no callers; record it with call stacks");
  }
  const StringPool& strings = flat_profile.strings;
  std::vector<CwpOutputRow> rows;
  rows.reserve(flat_profile.calls.size());
  for (const FlatCall& call : flat_profile.calls) {
    const FlatEntry& callee = flat_profile.entries[call.callee];
    rows.push_back({call.weight,
                    {strings[flat_profile.entries[call.caller].name], strings[callee.name],
                     strings[callee.file]}});
  }
  sort_cwp_rows(rows, flat_profile);
  out.print("{},{},{}\n", cwp::pair_column, cwp::child_file_column, cwp::count_column);
  for (const CwpOutputRow& row : rows) {
    const std::string pair = fmt::format("{}{}{}", or_cwp_unknown(row.texts[0]),
                                         cwp::pair_separator, or_cwp_unknown(row.texts[1]));
    out.print("{},{},{}\n", csv_field(pair), csv_field(or_cwp_unknown(row.texts[2])),
              exact_decimal(row.count, flat_profile.sample_type.decimals));
  }
}

}  // namespace proflens
