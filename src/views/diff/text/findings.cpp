#include "views/diff/text/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/function_label.h"
#include "render/weight_text.h"
#include "views/diff/text/diff_records.h"

namespace proflens {
namespace {

constexpr size_t max_leading_rows = 3;
// Beside the first row's change, a smaller one than this gets no sentence.
constexpr double min_leading_part = 0.2;
constexpr size_t max_caller_letters = 40;

bool measures_speed(const SampleType& sample_type) {
  if (const auto unit = find_scaled_unit(sample_type.unit))
    return unit->dimension == Dimension::time;
  return sample_type.name == "samples" || contains(sample_type.name, "cycles");
}

std::vector<size_t> leading_rows(const Difference& difference, std::vector<size_t> changed) {
  const auto rank = [&](size_t at) {
    const DiffRow& row = difference.rows[at];
    return std::tuple(!row.fails_gate, difference.judged(row).delta() < 0);
  };
  std::ranges::stable_sort(changed, {}, rank);
  const auto size_of = [&](size_t at) {
    return std::abs(difference.judged(difference.rows[at]).delta());
  };
  // A large gain comes before a small loss, unless that fails the gate.
  const auto largest = std::ranges::max_element(changed, {}, size_of);
  if (largest != changed.end() && !difference.rows[changed[0]].fails_gate &&
      size_of(changed[0]) < min_leading_part * size_of(*largest)) {
    std::rotate(changed.begin(), largest, largest + 1);
  }
  std::vector<size_t> leading;
  for (const size_t at : changed) {
    if (leading.size() == max_leading_rows || rank(at) != rank(changed[0]) ||
        size_of(at) < min_leading_part * size_of(changed[0])) {
      continue;
    }
    leading.push_back(at);
  }
  return leading;
}

}  // namespace

std::string_view row_noun(const Difference& difference) {
  return diff_key_names[static_cast<size_t>(difference.options.by)];
}

std::string row_place(const DiffRow& row) {
  if (row.line > 0) return fmt::format("{}:{}", base_name(row.file), row.line);
  if (!row.file.empty()) return std::string(base_name(row.file));
  return row.module == row.name ? "" : row.module;
}

Findings sort_findings(const Difference& difference) {
  Findings findings;
  std::vector<bool> is_renamed(difference.rows.size());
  for (const RenamedRow& pair : difference.renamed) {
    const DiffRow& now = difference.rows[pair.after];
    if (difference.judged(pair).is_significant() || now.fails_gate ||
        !difference.is_significant(now))
      continue;
    is_renamed[pair.before] = is_renamed[pair.after] = true;
    findings.renamed.push_back(pair);
  }
  for (size_t at = 0; at < difference.rows.size(); ++at) {
    const DiffRow& row = difference.rows[at];
    const Change& change = difference.judged(row);
    if (is_renamed[at] || (change.before == 0 && change.after == 0)) continue;
    if (!difference.is_significant(row) && !row.fails_gate) {
      findings.noise.push_back(at);
    } else {
      (difference.only_moved ? findings.moved : findings.changed).push_back(at);
    }
  }
  findings.leading = leading_rows(difference, findings.changed);
  return findings;
}

FindingText::FindingText(const Difference& difference, QuoteName quote, size_t room)
    : difference_(difference), findings_(sort_findings(difference)), quote_(quote), room_(room) {}

std::string FindingText::name_of_row(size_t at) const {
  const DiffRow& row = difference_.rows[at];
  if (row.line > 0)
    return quote_(name_within(row.name, static_cast<ptrdiff_t>(room_))) + " at " +
           quote_(row_place(row));
  std::vector<NamedFunction> functions{{row.name, row.file}};
  for (const size_t other : findings_.leading) {
    if (other != at)
      functions.push_back({difference_.rows[other].name, difference_.rows[other].file});
  }
  return quote_(distinct_labels(functions, room_).front());
}

std::string FindingText::amount(double figure) const {
  if (!difference_.has_absolute) return rounded_figure(100 * figure) + " points";
  return AmountFormat(difference_.sample_type, figure)(figure);
}

// "8.8% slower (±1.2)"
std::string FindingText::relative(const Change& change) const {
  const bool grew = change.delta() > 0;
  const std::array<std::string_view, 2> words =
      measures_speed(difference_.sample_type)
          ? std::array<std::string_view, 2>{"faster", "slower"}
          : std::array<std::string_view, 2>{"smaller", "larger"};
  return fmt::format("{}% {} (±{})", rounded_figure(100 * std::abs(change.delta() / change.before)),
                     words[grew ? 1 : 0],
                     rounded_figure(100 * change.margin / std::abs(change.before)));
}

std::string FindingText::of_row(size_t at) const {
  const DiffRow& row = difference_.rows[at];
  const Change& change = difference_.judged(row);
  if (!difference_.has_absolute) {
    return fmt::format("{} went from {}% of the total to {}%, {} {} (±{}).", name_of_row(at),
                       rounded_figure(100 * change.before), rounded_figure(100 * change.after),
                       change.delta() > 0 ? "up" : "down", amount(std::abs(change.delta())),
                       rounded_figure(100 * change.margin));
  }
  std::string what = relative(change);
  if (change.before == 0 || change.after == 0) {
    what = fmt::format("{} {} (±{})", change.before == 0 ? "new, with" : "gone, and had",
                       amount(std::abs(change.delta())), amount(change.margin));
  }
  const bool grew = change.delta() > 0;
  return fmt::format("{}{} is {}, {} {}% {} the total.", name_of_row(at),
                     difference_.weight == WeightKind::inclusive ? " with its callees" : "", what,
                     grew ? "adding" : "saving",
                     rounded_figure(100 * std::abs(change.delta()) / difference_.total.before),
                     grew ? "to" : "of");
}

std::string FindingText::headline() const {
  const Change& total = difference_.total;
  if (!findings_.leading.empty()) return of_row(findings_.leading.front());
  if (!total.has_margin())
    return "Cannot tell what changed: with one run a side and no counts of samples, noise is "
           "unknown.";
  if (difference_.has_absolute && total.is_significant()) {
    return fmt::format("The total is {}, and no one {} accounts for it.", relative(total),
                       row_noun(difference_));
  }
  if (findings_.moved.empty()) return "No significant change.";
  const auto delta_of = [&](size_t at) { return difference_.judged(difference_.rows[at]).delta(); };
  const auto [from, to] = std::ranges::minmax(findings_.moved, {}, delta_of);
  return fmt::format("Weight only moved: {} gained {}, and {} lost {}.", name_of_row(to),
                     amount(delta_of(to)), name_of_row(from), amount(-delta_of(from)));
}

std::vector<std::string> FindingText::of_site(size_t row) const {
  std::vector<std::string> sentences;
  const auto found = difference_.sites.find(row);
  if (found == difference_.sites.end()) return sentences;
  const GrowthSite& site = found->second;
  std::vector<std::string> parts;
  parts.reserve(site.callers.size());
  for (const std::string& caller : site.callers)
    parts.push_back(quote_(name_within(caller, max_caller_letters)));
  if (!parts.empty()) {
    sentences.push_back(fmt::format("{:.0f}% of that is in calls from {}", 100 * site.callers_share,
                                    fmt::join(parts, " < ")));
  }
  parts.clear();
  for (const GrowthSite::Line& line : site.lines) {
    parts.push_back(fmt::format("{} (+{})", quote_(fmt::format("{}:{}", line.file, line.line)),
                                amount(line.growth)));
  }
  if (!parts.empty()) sentences.push_back("It grew at " + listed_in_words(parts));
  return sentences;
}

std::string FindingText::of_total() const {
  if (!difference_.has_absolute)
    return fmt::format("Figures are shares of each side's total {} weight.",
                       name_of(difference_.weight));
  const Change& total = difference_.total;
  const AmountFormat text_of(difference_.sample_type,
                             std::array{total.before, total.after, total.before / 10});
  std::string judgement;
  if (total.has_margin()) {
    judgement = fmt::format(" (±{}), {}", rounded_figure(100 * total.margin / total.before),
                            total.is_significant() ? "significant" : "within noise");
  }
  return fmt::format("Total {}{}: {} before, {} after, {:+.2f}%{}.",
                     quote_(difference_.sample_type.name), difference_.per(), text_of(total.before),
                     text_of(total.after), 100 * total.delta() / total.before, judgement);
}

std::string FindingText::of_rename(const RenamedRow& pair) const {
  const DiffRow& old = difference_.rows[pair.before];
  const DiffRow& now = difference_.rows[pair.after];
  const std::vector<std::string> labels = distinct_labels(
      std::array<NamedFunction, 2>{{{old.name, old.file}, {now.name, now.file}}}, room_);
  const std::string remedy = NearMiss{old.name, old.file, now.name, now.file}.remedy();
  return fmt::format("{} may now be {}{}", quote_(labels[0]), quote_(labels[1]),
                     remedy.size() <= room_ ? ": try " + quote_(remedy) : "");
}

std::string FindingText::of_noise(size_t shown) const {
  const std::vector<size_t>& noise = findings_.noise;
  if (noise.size() <= shown) return "";
  const std::string rows = count_of(
      noise.size() - shown, fmt::format("{}{}", shown > 0 ? "more " : "", row_noun(difference_)));
  if (!difference_.total.has_margin()) return fmt::format("Not shown: {}.", rows);
  std::string text = fmt::format("Within noise: {}.", rows);
  const Change& largest = difference_.judged(difference_.rows[noise.front()]);
  const double size = std::abs(largest.delta());
  if (shown > 0 || !findings_.changed.empty() || difference_.gate || size < largest.margin / 2)
    return text;
  const auto runs = difference_.runs_to_narrow(largest.margin, size / 1.5);
  if (!runs) return text;
  return fmt::format("{} About {} a side would tell whether {} {} by {}.", text,
                     count_of(*runs, "more run"), name_of_row(noise.front()),
                     largest.delta() > 0 ? "grew" : "shrank", amount(size));
}

std::vector<std::string> FindingText::of_method() const {
  if (!difference_.total.has_margin()) return {};
  const DiffOptions& options = difference_.options;
  std::vector<std::string> sentences{
      fmt::format("Rows have {} weight. Margins are {:g}% intervals for all rows{} together.",
                  name_of(difference_.weight), 100 * options.confidence,
                  options.risk_divisor > 1 ? " and all looks at the runs" : "")};
  sentences.push_back(
      difference_.has_spread
          ? fmt::format("They come from the spread between runs, {} before and {} after.",
                        difference_.runs_before, difference_.runs_after)
          : "With one run a side they are sampling error only, which is a lower bound on noise.");
  if (difference_.strata > 1) {
    sentences.push_back(fmt::format(
        "Each {} has a mean and a spread of its own, and the means add up.", options.stratum_noun));
  }
  return sentences;
}

}  // namespace proflens
