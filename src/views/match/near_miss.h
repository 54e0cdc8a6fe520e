#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/hash.h"
#include "render/table.h"

namespace proflens {

// Two functions that did not match, but probably are one.
struct NearMiss {
  std::string name;
  std::string file;
  std::string other_name;
  std::string other_file;
  double share = 0;  // 0 to 1, of the first one's side

  // Whether the names differ in more than template arguments and parameters.
  bool is_rename() const;
  // The flags that would make them match.
  std::string remedy() const;
};

// The length of the whole path components that end both paths.
size_t common_path_tail(std::string_view a, std::string_view b);

// Finds functions by their names without template arguments and parameters, whatever their files.
class NearMissIndex {
 public:
  // Add the heaviest first: of a great many same-named functions, only the first are kept.
  void add(size_t id, std::string_view name, std::string_view file);
  // Prefers the same whole name, then the longest common end of the paths.
  std::optional<size_t> closest(std::string_view name, std::string_view file) const;

 private:
  struct Candidate {
    size_t id;
    std::string_view name;
    std::string_view file;
  };
  HashMap<std::string, std::vector<Candidate>> by_short_name_;
};

// `whose` is the side that the shares are of.
void warn_of_near_misses(const std::vector<NearMiss>& misses, double share, std::string_view whose,
                         Diagnostics& diagnostics);

// `sides` name where the first and the other function are from, in lower case.
Table near_miss_table(const std::vector<NearMiss>& misses, std::array<std::string_view, 2> sides);
// Two lines of names and one of remedy for each, since paths are too long for columns.
void write_near_misses(Output& out, std::span<const NearMiss> misses,
                       std::array<std::string_view, 2> sides);

}  // namespace proflens
