#pragma once

#include <string_view>

#include "base/weight.h"
#include "model/sample_type.h"
#include "render/table.h"

namespace proflens {

// What `info` prints. Each fact is a row, so that one table can carry them all in CSV and JSON.
class Facts {
 public:
  // `section` and `name` say what the fact is about: "binary", "/bin/sh".
  void add(std::string_view section, std::string_view name, std::string_view fact, Cell value);
  void add_input(std::string_view fact, Cell value) { add("input", "", fact, std::move(value)); }
  void add_total(std::string_view event, const SampleType& sample_type, Weight total);
  void write(Output& out, TableFormat format) const;

 private:
  Table table_{{{"section"}, {"name"}, {"fact"}, {"value"}}};
};

}  // namespace proflens
