#include "views/costs/changes_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/function_label.h"
#include "render/weight_text.h"

namespace proflens {
namespace {

constexpr ptrdiff_t changed_name_room = 60;
constexpr size_t renames_told = 3;
constexpr size_t services_told = 5;
constexpr std::array shape_names{"step", "drift", "pulse"};

std::string function_text(const CostHistory& history, CostedFunction function, QuoteName quote) {
  return quote(name_within(history.functions.name(function), changed_name_room));
}

std::string when_text(const CostHistory& history, const CostChange& change, QuoteName quote) {
  const bool by_day = history.keys.is_by_day();
  const auto period = [&](const std::string& value) {
    return by_day ? value : quote(history.keys.period + '=' + value);
  };
  switch (change.course.shape) {
    case ShiftShape::step: return "since " + period(change.first);
    case ShiftShape::drift:
      return fmt::format("after a drift from {} to {}", period(change.first), period(change.last));
    case ShiftShape::pulse: break;
  }
  if (change.first == change.last) return "only in " + period(change.first);
  return fmt::format("only from {} to {}", period(change.first), period(change.last));
}

std::string how_much_text(const CostChange& change) {
  if (change.before == 0) return "is new";
  if (change.after == 0) return "is gone";
  const double ratio = change.after / change.before;
  if (ratio >= 2) return fmt::format("costs {} times as much", rounded_figure(ratio));
  return fmt::format("costs {}% {}", rounded_figure(100 * std::abs(ratio - 1)),
                     ratio > 1 ? "more" : "less");
}

Table change_records(const CostHistory& history, std::span<const CostChange> changes) {
  return labelled_table(changes, [&](const CostChange& change) -> LabelledRow {
    const bool is_function = !change.functions.empty();
    const auto name_at = [&](size_t at) {
      return std::string(history.functions.name(change.functions[at]));
    };
    std::vector<std::string> callers;
    callers.reserve(change.callers.size());
    for (const ChangedCaller& caller : change.callers) callers.push_back(caller.name);
    return {{"service", "", change.service},
            {"function", "", is_function ? name_at(change.functions.size() - 1) : Cell{}},
            {"file", "",
             is_function ? std::string(history.functions.file(change.functions.back())) : Cell{}},
            {"former_name", "", change.functions.size() > 1 ? name_at(0) : Cell{}},
            {"shape", "", shape_names[static_cast<size_t>(change.course.shape)]},
            {"first", "", change.first},
            {"last", "", cell_if(change.course.shape != ShiftShape::step, change.last)},
            {"before", "", change.before},
            {"after", "", change.after},
            {"delta", "", change.delta()},
            {"margin", "", change.margin},
            {"unit", "", history.unit.sample_type.unit + std::string(history.unit.per)},
            {"service_percent", "", percent_cell(change.delta() / change.service_cost)},
            {"callers", "", fmt::to_string(fmt::join(callers, ";"))},
            {"first_caller_percent", "",
             change.callers.empty() ? Cell{} : percent_cell(change.callers[0].share)}};
  });
}

}  // namespace

std::string changes_headline(const CostHistory& history, const CostChanges& found) {
  size_t profiles = 0;
  HashSet<int64_t> days;
  for (const auto& [key, cell] : history.cells) {
    profiles += cell.profiles.size();
    days.insert(key.day);
  }
  const std::string extent =
      fmt::format("{}, from {} of {}", count_of(found.periods.size(), "service"),
                  count_of(profiles, "profile"), count_of(days.size(), "day"));
  if (found.unjudged.size() == found.periods.size())
    return fmt::format("Cannot tell what changed in {}.", extent);
  return fmt::format("{} in {}.",
                     found.changes.empty() ? "No change" : count_of(found.changes.size(), "change"),
                     extent);
}

std::vector<std::string> change_sentences(const CostHistory& history, const CostChange& change,
                                          QuoteName quote) {
  const std::string service = change.service.empty() ? "the service" : quote(change.service);
  std::string subject = change.service.empty() ? "The whole service" : "All of " + service;
  if (!change.functions.empty()) {
    subject = function_text(history, change.functions.back(), quote);
    if (change.functions.size() > 1)
      subject +=
          fmt::format(", formerly {},", function_text(history, change.functions.front(), quote));
    if (!change.service.empty()) subject += " in " + service;
  }
  const AmountFormat amount(history.unit.sample_type,
                            std::array{change.before, change.after, change.delta(), change.margin});
  std::vector<std::string> sentences{
      fmt::format("{} {} {}.", subject, how_much_text(change), when_text(history, change, quote)),
      fmt::format("{}{} (±{}), {}% of {}: from {} to {}.", amount.with_sign(change.delta()),
                  history.unit.per, amount(change.margin),
                  rounded_figure(100 * std::abs(change.delta()) / change.service_cost), service,
                  amount(change.before), amount(change.after))};
  std::vector<std::string> callers;
  callers.reserve(change.callers.size());
  for (const ChangedCaller& caller : change.callers) {
    callers.push_back(fmt::format(
        "{} ({:.0f}%)", quote(name_within(caller.name, changed_name_room)), 100 * caller.share));
  }
  if (!callers.empty())
    sentences.push_back(fmt::format("In calls from {}.", listed_in_words(callers)));
  if (change.other_work) {
    sentences.push_back(fmt::format(
        "The service's total stayed the same, as it does at a limit: its other work {} by {}%.",
        *change.other_work < 1 ? "fell" : "rose",
        rounded_figure(100 * std::abs(*change.other_work - 1))));
  }
  if (change.functions.empty())
    sentences.emplace_back(
        "Its functions changed evenly: either their speed did, or the load on each replica.");
  return sentences;
}

std::string unjudged_remark(const CostHistory& history, const CostChanges& found, QuoteName quote) {
  const auto name_of = [&](const std::string& service) {
    return service.empty() ? "the service" : quote(service);
  };
  return fmt::format("Not judged, for want of profiles or of a second {}: {}.",
                     quote(history.keys.period),
                     first_few_in_words(found.unjudged, services_told, name_of));
}

std::vector<std::string> changes_remarks(const CostHistory& history, const CostChanges& found,
                                         QuoteName quote) {
  std::vector<std::string> remarks;
  const auto both_names = [&](const RenamedFunction& renamed) {
    return fmt::format("{} to {}", function_text(history, renamed.before, quote),
                       function_text(history, renamed.after, quote));
  };
  if (!found.renamed.empty()) {
    remarks.push_back(fmt::format("Probably only renamed or inlined: {}.",
                                  first_few_in_words(found.renamed, renames_told, both_names)));
  }
  if (!found.unjudged.empty()) remarks.push_back(unjudged_remark(history, found, quote));
  if (!found.changes.empty()) {
    remarks.emplace_back(
        "Costs are self weights, times each profile's scale, at the service's average load. "
        "Margins are 95% intervals.");
  }
  return remarks;
}

void write_changes(Output& out, const CostHistory& history, const CostChanges& found,
                   const ChangesStyle& style) {
  const std::span shown =
      std::span(found.changes).first(std::min(style.limit, found.changes.size()));
  if (!is_prose(style.format)) {
    write_table(out, change_records(history, shown),
                style.format == ReportFormat::csv ? TableFormat::csv : TableFormat::json);
    return;
  }
  const bool is_text = style.format == ReportFormat::text;
  const QuoteName quote = is_text ? in_backticks : markdown_code;
  const size_t width = is_text ? style.width : SIZE_MAX;
  out.write(wrapped(fmt::format("{0}{1}{0}", is_text ? "" : "**", changes_headline(history, found)),
                    width));
  for (const CostChange& change : shown) {
    const std::vector<std::string> sentences = change_sentences(history, change, quote);
    out.write('\n' + wrapped((is_text ? "" : "- ") + sentences[0], width));
    for (const std::string& sentence : std::span(sentences).subspan(1))
      out.write(wrapped("  " + sentence, width));
  }
  std::vector<std::string> remarks = changes_remarks(history, found, quote);
  if (shown.size() < found.changes.size()) {
    remarks.insert(remarks.begin(),
                   fmt::format("Not shown: {}.",
                               count_of(found.changes.size() - shown.size(), "smaller change")));
  }
  if (!remarks.empty()) out.write("\n");
  for (const std::string& remark : remarks) out.write(wrapped(remark, width));
}

}  // namespace proflens
