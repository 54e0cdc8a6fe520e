#include "analyze/classic/histogram_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "binary/debug_info.h"
#include "binary/demangle.h"

namespace proflens {

std::vector<CountedFunction> rank_functions(const Histogram& histogram) {
  std::vector<CountedFunction> functions;
  for (size_t index = 0; index < histogram.counts().size(); ++index) {
    const TextSymbol& symbol = histogram.text().symbols[index];
    const Weight count = histogram.counts()[index];
    if (count != 0) functions.push_back({demangle(symbol.name), symbol.start, count});
  }
  std::ranges::stable_sort(functions, std::greater{}, &CountedFunction::count);
  return functions;
}

void add_source_places(std::vector<CountedFunction>& functions, const Binary& binary) {
  if (binary.aout() == nullptr && binary.debug_info() == nullptr) return;
  std::vector<uint64_t> addresses;
  std::ranges::transform(functions, std::back_inserter(addresses), &CountedFunction::address);
  std::ranges::sort(addresses);
  const SourcePoints found =
      binary.aout() != nullptr
          ? binary.aout()->locate(addresses)
          : binary.debug_info()->locate(addresses, SourceDetail::scopes_and_lines, 1);
  for (CountedFunction& function : functions) {
    SourcePoint point =
        found.points[std::ranges::lower_bound(addresses, function.address) - addresses.begin()];
    // A function may begin with inlined code; its own line is that of the call.
    while (point.scope != nullptr && point.scope->caller != nullptr) {
      point = {point.scope->call_file, point.scope->call_line, point.scope->caller};
    }
    if (point.line != 0) function.place = fmt::format("{}:{}", point.file, point.line);
  }
}

}  // namespace proflens
