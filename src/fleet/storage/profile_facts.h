#pragma once

#include <map>
#include <optional>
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

  double replicas() const { return static_cast<double>(static_cast<int64_t>(scale)) / 1000; }
};

// What a command says of profiles. The rest is left as it is.
struct StatedFacts {
  ProfileLabels labels;
  std::optional<Thousandths> scale;
  std::optional<Timestamp> recorded;
  std::optional<uint64_t> duration_ns;

  // Each throws UsageError.
  void add_label(std::string_view key_and_value);
  void set_scale(std::string_view text);
  void set_duration(std::string_view seconds);
};

// With "day" and "week", unless it has a label of that name.
ProfileLabels labels_with_times(const ProfileFacts& facts);

// One of those; empty if it has none.
std::string label_of(const ProfileFacts& facts, const std::string& key);
// As in "service=web,version=1.2".
std::string labels_text(const ProfileLabels& labels);

ProfileFacts facts_at(const ProfileTable& table, size_t row);
void append_facts(const ProfileFacts& facts, ProfileTable& table);
// The columns that those two touch, and `profile`.
Columns fact_columns(ProfileTable& table);

}  // namespace proflens
