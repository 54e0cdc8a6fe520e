// The frame of every HTML page: a style sheet, a script from web/ and its data, in one file.
#pragma once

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
std::string page_table_json(const PageTable& table);

template <class Items, class ToJson>
std::string json_list(const Items& items, const ToJson& to_json) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() > 1) text += ',';
    text += to_json(item);
  }
  return text + ']';
}

}  // namespace proflens
