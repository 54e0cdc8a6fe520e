#include "analyze/histogram_rows.h"

#include <fmt/core.h>

#include <algorithm>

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

void add_source_places(std::vector<CountedFunction>& functions, const ProgramText& text) {
  if (!text.aout) return;
  for (CountedFunction& function : functions) {
    if (const auto place = text.aout->line_at(function.address)) {
      function.place = fmt::format("{}:{}", place->file, place->line);
    }
  }
}

}  // namespace proflens
