// The frame of every HTML page: a style sheet, a script from web/ and its data, in one file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/option.h"
#include "model/sample_type.h"
#include "render/table.h"

namespace proflens {

// `json` and `columns` are its payload: see render/payload.h.
std::string page_text(std::string_view title, std::string_view style, std::string_view script,
                      std::string_view json, std::string_view columns = {});

// What qualifies a page's figures, since whoever is sent it sees no terminal.
struct PageNotes {
  std::string headline;
  std::vector<std::string> caveats;
  std::vector<GivenOption> flags;     // that chose its samples and frames
  std::vector<std::string> messages;  // of Diagnostics
};

// A Unit, a Notes and a TableData of web/src/state/types.js. Columns whose key ends in "function"
// are names.
nlohmann::ordered_json page_unit_json(const SampleType& sample_type);
nlohmann::ordered_json page_notes_json(const PageNotes& notes);
nlohmann::ordered_json page_table_json(const Table& table);

}  // namespace proflens
