// The pairwise table of CWP: a count for each caller and callee. Only the callee has a file.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "model/cwp.h"
#include "read/text/cwp/cwp_rows.h"

namespace proflens {
namespace {

Match detect_cwp_pairwise(Input& input) {
  return peek_table_header(input, cwp::pair_column) ? Match::certain : Match::no;
}

// A Java method's name may end in a semicolon, and no name begins with one.
std::pair<std::string_view, std::string_view> split_cwp_pair(const DelimitedTable& table,
                                                             size_t column) {
  const std::string_view pair = table.text(column);
  const size_t start = pair.find(cwp::pair_separator);
  if (start == std::string_view::npos) {
    throw table.error(fmt::format("'{}' is not PARENT{}CHILD", pair, cwp::pair_separator));
  }
  const size_t child = std::min(pair.find_first_not_of(';', start), pair.size());
  return {trim(pair.substr(0, child - cwp::pair_separator.size())), trim(pair.substr(child))};
}

AnyProfile read_cwp_pairwise(Input& input, const ReadContext& context) {
  CwpRows rows(input);
  const DelimitedTable& table = rows.table();
  FlatProfile& flat_profile = rows.flat_profile();
  const size_t pair = rows.required_column(cwp::pair_column);
  const auto file = table.header().find(cwp::child_file_column);

  HashMap<std::array<EntryId, 2>, size_t> known;
  std::vector<long double> counts;
  while (rows.next()) {
    const auto [parent, child] = split_cwp_pair(table, pair);
    if (parent.empty() || child.empty()) {
      rows.leave_out_as_empty();
      continue;
    }
    const EntryId caller = rows.function(parent, cwp::unknown);
    const EntryId callee = rows.function(child, file ? table.text(*file) : cwp::unknown);
    const auto [call, is_new] = known.try_emplace({caller, callee}, counts.size());
    if (is_new) {
      flat_profile.calls.push_back({caller, callee});
      counts.push_back(0);
    }
    counts[call->second] += rows.count();
  }

  rows.finish(0, context.diagnostics);
  for (size_t call = 0; call < counts.size(); ++call) {
    flat_profile.calls[call].weight = rows.weight_of(counts[call]);
    flat_profile.total = std::max(flat_profile.total, flat_profile.calls[call].weight);
  }
  flat_profile.has_calls = true;
  return std::move(flat_profile);
}

}  // namespace

extern const Format cwp_pairwise_format{.name = "cwp-pairwise",
                                        .detect = detect_cwp_pairwise,
                                        .read = read_cwp_pairwise,
                                        .is_typed = true};

}  // namespace proflens
