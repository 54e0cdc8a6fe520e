#include "views/classic/category_text.h"

#include "base/text.h"

namespace proflens {

void write_category_shares(Output& out, const std::vector<std::string>& files,
                           const CategoryTotals& totals, const GroupRules& rules) {
  for (const std::string& file : files) {
    out.print("{}'{}'", &file == files.data() ? "[" : ", ", printable(file));
  }
  out.write("]\n");
  for (const auto& [group, weight] : totals.weights) {
    out.print("{} -- {:5.1f}% \n", printable(rules.names()[group]),
              percent_of(weight, totals.total));
  }
}

}  // namespace proflens
