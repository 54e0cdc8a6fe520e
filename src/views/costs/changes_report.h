#pragma once

#include "render/prose.h"
#include "views/costs/changes.h"

namespace proflens {

struct ChangesStyle {
  ReportFormat format = ReportFormat::text;
  size_t limit = SIZE_MAX;
  size_t width = default_text_width;
};

void write_changes(Output& out, const CostHistory& history, const CostChanges& found,
                   const ChangesStyle& style);

// For a page too: the whole in a sentence, each change in a few, and what qualifies them.
std::string changes_headline(const CostHistory& history, const CostChanges& found);
std::vector<std::string> change_sentences(const CostHistory& history, const CostChange& change,
                                          QuoteName quote);
std::vector<std::string> changes_remarks(const CostHistory& history, const CostChanges& found,
                                         QuoteName quote);

std::string unjudged_remark(const CostHistory& history, const CostChanges& found, QuoteName quote);

}  // namespace proflens
