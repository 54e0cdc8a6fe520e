// The frame of every HTML page: a style sheet, a script from web/ and its data, in one file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "render/table.h"

namespace proflens {

// `json` and `numbers` are what unpack() in web/src/payload.js returns.
std::string page_text(std::string_view title, std::string_view style, std::string_view script,
                      std::string_view json, std::string_view numbers = {});

struct PageTable {
  std::string title;
  Table table;
  bool sortable = true;  // not if its numbers are text
};
// A TableData of web/src/types.js.
nlohmann::ordered_json page_table_json(const PageTable& table);

}  // namespace proflens
