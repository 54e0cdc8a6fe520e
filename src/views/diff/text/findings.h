// What a difference has to tell, in order of interest, and that in sentences.
#pragma once

#include <string>
#include <vector>

#include "render/prose.h"
#include "views/diff/difference.h"

namespace proflens {

// Positions in Difference::rows.
struct Findings {
  std::vector<size_t> changed;      // significantly
  std::vector<size_t> leading;      // those of them that get a sentence: what fails, grew or shrank
  std::vector<RenamedRow> renamed;  // without a change
  std::vector<size_t> moved;        // gained or lost, where Difference::only_moved
  std::vector<size_t> noise;
};
Findings sort_findings(const Difference& difference);

class FindingText {
 public:
  // Names get at most `room` letters.
  FindingText(const Difference& difference, QuoteName quote, size_t room);

  const Findings& findings() const { return findings_; }
  // "`checksum` is 8.8% slower (±1.2), adding 2.6% to the total.", or what stands for it if no row
  // changed.
  std::string headline() const;
  std::string of_row(size_t at) const;
  // Its callers and its lines, as far as they are known.
  std::vector<std::string> of_site(size_t row) const;
  std::string of_total() const;
  std::string of_rename(const RenamedRow& pair) const;
  // The rows within noise, of which `shown` are in a table.
  std::string of_noise(size_t shown) const;
  std::vector<std::string> of_method() const;

 private:
  std::string name_of_row(size_t at) const;
  std::string amount(double figure) const;
  std::string relative(const Change& change) const;

  const Difference& difference_;
  Findings findings_;
  QuoteName quote_;
  size_t room_;
};

// "function", "module", "line" or "group".
std::string_view row_noun(const Difference& difference);
// Its file, line or module, where that adds to its name.
std::string row_place(const DiffRow& row);

}  // namespace proflens
