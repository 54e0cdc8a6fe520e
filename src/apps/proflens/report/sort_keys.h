#pragma once

#include <string>
#include <vector>

#include "apps/proflens/report/request.h"

namespace proflens {

using FieldList = std::vector<ReportField>;

// Reads the lists of --sort and --fields. A word that is none of perf's keys is a label or a
// tracepoint's field, which only the profile can confirm; before it is read, any such word passes.
class KeyParser {
 public:
  // Adds to the request's label keys.
  KeyParser(ReportRequest& request, const Profile* profile)
      : request_(request), profile_(profile) {}

  // Keys in braces share a level of a hierarchy.
  std::vector<FieldList> levels(std::string_view text);
  // Those of --sort, after the default ones if it only adds to them.
  std::string sort_text() const;

 private:
  std::string default_keys() const;
  void add_fields(std::string_view word, FieldList& fields);
  std::vector<LabelKey> label_keys_for(std::string_view word) const;

  ReportRequest& request_;
  const Profile* profile_;
};

// A list that starts with '+' adds to the default.
bool replaces_default(const std::optional<std::string>& list);

}  // namespace proflens
