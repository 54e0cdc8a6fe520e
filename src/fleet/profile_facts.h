#pragma once

#include <map>
#include <string>

#include "fleet/parquet/schema.h"

namespace proflens {

using ProfileLabels = std::map<std::string, std::string>;

// What `fleet add` knows of a profile apart from its content.
struct ProfileFacts {
  std::string id;  // a hash of the file's content
  std::string source;
  std::string format;
  Timestamp recorded{};
  Timestamp added{};
  Thousandths scale{1000};
  ProfileLabels labels;
};

// As in "service=web,version=1.2".
std::string labels_text(const ProfileLabels& labels);

ProfileFacts facts_at(const ProfileTable& table, size_t row);
void append_facts(const ProfileFacts& facts, ProfileTable& table);
// The columns that those two touch, and `profile`.
Columns fact_columns(ProfileTable& table);

}  // namespace proflens
