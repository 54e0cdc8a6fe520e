// Numbers as a spreadsheet saves them in any country: 1234.5, 1,234.5, 1234,5 or 1.234,5.
#pragma once

#include <optional>
#include <string_view>

namespace proflens {

// Such as 1.234, which is a thousand times more in one country than in another.
bool has_doubtful_mark(std::string_view number);

// What a file's fields prove about its decimal mark.
class DecimalMarkEvidence {
 public:
  void add(std::string_view field);
  // Nothing if they prove neither mark, or both.
  std::optional<char> mark() const;

 private:
  bool has_point_ = false;
  bool has_comma_ = false;
};

// `file_mark` decides a doubtful number, which without one gives nothing.
std::optional<double> parse_local_number(std::string_view number, std::optional<char> file_mark);

}  // namespace proflens
