#include "views/costs/trend.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "query/pattern.h"
#include "render/weight_text.h"
#include "views/costs/cost_history.h"
#include "views/costs/label_values.h"
#include "views/costs/shift.h"
#include "views/diff/noise.h"
#include "views/groups/groups.h"

namespace proflens {
namespace {

constexpr size_t max_similar_names = 8;

struct TrendProfile {
  double self = 0;
  double inclusive = 0;
  double total = 0;
  double seconds = 0;
  double step = 0;
};

struct TrendKey {
  std::array<std::string, 3> counted;  // event, measure and unit
  std::vector<std::string> values;     // of TrendRequest::by

  auto operator<=>(const TrendKey&) const = default;
};
using ProfilesByService = std::map<std::string, std::vector<TrendProfile>>;

struct Estimate {
  double value = 0;
  double variance = 0;
  double freedom = 0;

  Cell margin(double factor) const {
    return freedom > 0 ? factor * student_95(freedom) * std::sqrt(variance) : Cell{};
  }
};

// A service's mean cost, less `share` of its total. The variance is that between its profiles, and
// at least that of sampling.
Estimate mean_cost(std::span<const TrendProfile> profiles, double TrendProfile::* part,
                   double share, const CostUnit& unit) {
  const auto weight_of = [&](const TrendProfile& each) {
    return each.*part - (share * each.total);
  };
  const auto exposure_of = [&](const TrendProfile& each) {
    return unit.exposure_of({.seconds = each.seconds});
  };
  double weight = 0;
  double exposure = 0;
  for (const TrendProfile& profile : profiles) {
    weight += weight_of(profile);
    exposure += exposure_of(profile);
  }
  const auto count = static_cast<double>(profiles.size());
  double squares = 0;
  double sampling = 0;
  for (const TrendProfile& profile : profiles) {
    squares += std::pow(weight_of(profile) - (weight / exposure * exposure_of(profile)), 2);
    if (profile.total > 0)
      sampling += std::abs(profile.*part * (1 - (profile.*part / profile.total))) * profile.step;
  }
  if (count > 1) squares *= count / (count - 1);
  return {weight / exposure, std::max(squares, sampling) / (exposure * exposure), count - 1};
}

// Each service's mean, added up, so that it does not matter how often each was profiled.
Estimate cost_of(const ProfilesByService& services, double TrendProfile::* part,
                 const CostUnit& unit, double less_share = 0) {
  double value = 0;
  VarianceSum spread;
  double freedom = 0;  // where nothing varies
  bool knows_spread = true;
  for (const auto& [service, profiles] : services) {
    const Estimate mean = mean_cost(profiles, part, less_share, unit);
    value += mean.value;
    spread.add(mean.variance, mean.freedom);
    freedom += mean.freedom;
    knows_spread &= mean.freedom > 0 || profiles.front().*part == 0;
  }
  if (spread.freedom() > 0) freedom = spread.freedom();
  return {value, spread.variance(), knows_spread ? freedom : 0};
}

// One cost over another. It errs by as much as the cost varies beyond that share of the total.
Estimate share_of(const ProfilesByService& services, double TrendProfile::* part,
                  const CostUnit& unit) {
  const double total = cost_of(services, &TrendProfile::total, unit).value;
  if (total == 0) return {};
  const double share = cost_of(services, part, unit).value / total;
  const Estimate rest = cost_of(services, part, unit, share);
  return {share, rest.variance / (total * total), rest.freedom};
}

class TrendScanner {
 public:
  explicit TrendScanner(const TrendRequest& request) : request_(request) {
    if (!request.pattern.empty()) pattern_.emplace(request.pattern);
    if (!request.rules) return;
    const auto& names = request.rules->names();
    const auto found = std::ranges::find(names, request.group);
    if (found == names.end())
      throw UsageError(fmt::format("there is no group '{}'; there are {}", request.group,
                                   fmt::join(names, ", ")));
    group_ = id_at<GroupId>(found - names.begin());
  }

  void add(const ScannedBatch& batch) {
    const IdVector<StackId, uint8_t> is_idle = idle_stacks(batch.tables);
    const IdVector<StackId, Hit> hits = hits_in(batch.tables, is_idle);
    for (const ScannedProfile& profile : batch.profiles) {
      TrendProfile sums{.total = profile.total, .seconds = profile.seconds, .step = profile.step};
      for (const auto& [stack, weight] : profile.stacks) {
        // Idle time costs nothing, unless it is the very thing that was asked for.
        if (is_idle[stack] != 0 && !hits[stack].is_self) {
          sums.total -= weight;
          continue;
        }
        if (hits[stack].is_self) sums.self += weight;
        if (hits[stack].is_inclusive) sums.inclusive += weight;
      }
      TrendKey key{{profile.event, profile.sample_type.name, profile.sample_type.unit}};
      for (const std::string& label : request_.by) key.values.push_back(profile.label(label));
      rows_[key][profile.label(request_.service_label)].push_back(sums);
    }
  }

  std::map<TrendKey, ProfilesByService> finish(const std::string& store) && {
    if (was_found_ || request_.is_total() || request_.rules) return std::move(rows_);
    if (pattern_)
      throw Error::in_file(store, fmt::format("no function matches '{}'", request_.pattern));
    std::vector<std::string> names;
    names.reserve(similar_.size());
    for (const auto& [length, name] : similar_) names.push_back(name);
    throw Error::in_file(store,
                         fmt::format("no function is named '{}'{}{}", request_.function,
                                     names.empty() ? "" : "; there are ", fmt::join(names, ", ")));
  }

 private:
  struct Hit {
    bool is_self = false;
    bool is_inclusive = false;
  };

  // `key` is the name that `fleet changes` prints, which a function's clones and tiers share.
  bool is_chosen(std::string_view name, std::string_view key) {
    const auto fits = [&](std::string_view text) {
      return pattern_ ? pattern_->found_in(text) : text == request_.function;
    };
    const bool matches = fits(name) || fits(key);
    was_found_ |= matches;
    if (was_found_ || pattern_) return matches;
    const std::string text(name);
    if (contains(lower_case(name), lower_case(request_.function)) ||
        !suggestion(request_.function, {text}).empty()) {
      similar_.emplace(name.size(), text);
      if (similar_.size() > max_similar_names) similar_.erase(std::prev(similar_.end()));
    }
    return false;
  }

  IdVector<StackId, Hit> hits_in(const Profile& tables, const IdVector<StackId, uint8_t>& idle) {
    IdVector<StackId, Hit> hits;
    if (request_.is_total()) {
      for (const uint8_t is_idle : idle) hits.add({is_idle == 0, is_idle == 0});
      return hits;
    }
    const auto& rules = request_.rules;
    const FunctionMatches matches = rules ? match_functions(tables, *rules) : FunctionMatches();
    const IdVector<FunctionId, CostedFunction> costed = functions_.of_batch(tables);
    IdVector<FunctionId, uint8_t> chosen;
    for (const FunctionId id : tables.functions.ids()) {
      const bool is_hit =
          rules ? (matches[id] == no_id<GroupId> ? rules->fallback() : matches[id]) == group_
                : is_chosen(tables.name_of(id), functions_.name(costed[id]));
      chosen.add(is_hit ? 1 : 0);
    }
    IdVector<LocationId, uint8_t> has_chosen;
    for (const LocationId id : tables.locations.ids()) {
      has_chosen.add(
          std::ranges::any_of(tables.frames_of(id),
                              [&](const Frame& frame) { return chosen[frame.function] != 0; })
              ? 1
              : 0);
    }
    for (const StackId id : tables.stacks.ids()) {
      const Stack stack = tables.stacks[id];
      Hit hit{.is_inclusive =
                  std::ranges::any_of(stack, [&](LocationId at) { return has_chosen[at] != 0; })};
      if (hit.is_inclusive) {
        hit.is_self = chosen[rules ? charged_function(tables, stack, matches, *rules)
                                   : tables.frames_of(stack[0])[0].function] != 0;
      }
      hits.add(hit);
    }
    return hits;
  }

  const TrendRequest& request_;
  std::optional<FilterPattern> pattern_;
  GroupId group_{};
  CostedFunctions functions_;
  bool was_found_ = false;
  std::set<std::pair<size_t, std::string>> similar_;  // the shortest
  std::map<TrendKey, ProfilesByService> rows_;
};

struct TrendRow {
  TrendKey key;
  size_t profiles = 0;
  TrendProfile sums;
  std::array<Estimate, 2> shares;  // self and inclusive
  std::array<Estimate, 2> costs;
  CostUnit unit;
};

bool is_time_label(const std::string& label) { return label == "day" || label == "week"; }

// Each label's values together, and within those in the order of time.
std::vector<TrendRow> trend_rows(const std::map<TrendKey, ProfilesByService>& scanned,
                                 const TrendRequest& request) {
  bool has_durations = true;
  for (const auto& [key, services] : scanned) {
    for (const auto& [service, profiles] : services)
      has_durations &= std::ranges::count(profiles, 0.0, &TrendProfile::seconds) == 0;
  }
  std::vector<TrendRow> rows;
  for (const auto& [key, services] : scanned) {
    const CountedQuantity quantity =
        counted_quantity(key.counted[0], {key.counted[1], key.counted[2]});
    TrendRow& row = rows.emplace_back(
        TrendRow{.key = key, .unit = cost_unit(quantity.sample_type, has_durations)});
    row.unit.factor *= quantity.factor;
    for (const auto& [service, profiles] : services) {
      row.profiles += profiles.size();
      for (const TrendProfile& profile : profiles) {
        row.sums = {row.sums.self + profile.self, row.sums.inclusive + profile.inclusive,
                    row.sums.total + profile.total};
      }
    }
    row.shares = {share_of(services, &TrendProfile::self, row.unit),
                  share_of(services, &TrendProfile::inclusive, row.unit)};
    row.costs = {cost_of(services, &TrendProfile::self, row.unit),
                 cost_of(services, &TrendProfile::inclusive, row.unit)};
  }
  std::ranges::stable_sort(rows, [&](const TrendRow& a, const TrendRow& b) {
    if (a.key.counted != b.key.counted) return a.key.counted < b.key.counted;
    for (size_t at = 0; at < request.by.size(); ++at) {
      if (is_time_label(request.by[at]) || a.key.values[at] == b.key.values[at]) continue;
      return is_before_in_natural_order(a.key.values[at], b.key.values[at]);
    }
    return false;
  });
  return rows;
}

Table keyed_table(const std::vector<TrendRow>& rows, const TrendRequest& request) {
  Table table;
  size_t labels = 0;
  for (const std::string& by : request.by) {
    if (!is_time_label(by)) ++labels;
    const std::string label = labels == 1 ? "label" : fmt::format("label_{}", labels);
    table.columns.push_back({is_time_label(by) ? by : label, by});
  }
  table.columns.push_back({"profiles", "profiles"});
  for (const TrendRow& row : rows) {
    table.rows.emplace_back(row.key.values.begin(), row.key.values.end())
        .push_back(count_cell(row.profiles));
  }
  return table;
}

Cell exact_cell(double amount) {
  return std::abs(amount) < 1e18 && amount == std::round(amount)
             ? Cell{static_cast<int64_t>(amount)}
             : Cell{amount};
}

Table trend_records(const std::vector<TrendRow>& rows, const TrendRequest& request) {
  Table table = keyed_table(rows, request);
  for (const char* key :
       {"self_percent", "inclusive_percent", "self", "inclusive", "total", "unit", "event",
        "measure", "self_percent_margin", "inclusive_percent_margin", "self_cost",
        "self_cost_margin", "inclusive_cost", "inclusive_cost_margin", "cost_unit"}) {
    table.columns.push_back({key});
  }
  for (size_t at = 0; at < rows.size(); ++at) {
    const auto& [key, profiles, sums, shares, costs, unit] = rows[at];
    table.rows[at].insert(
        table.rows[at].end(),
        {percent_cell(shares[0].value), percent_cell(shares[1].value), exact_cell(sums.self),
         exact_cell(sums.inclusive), exact_cell(sums.total), key.counted[2], key.counted[0],
         key.counted[1], shares[0].margin(100), shares[1].margin(100), costs[0].value,
         costs[0].margin(1), costs[1].value, costs[1].margin(1),
         unit.sample_type.unit + std::string(unit.per)});
  }
  return table;
}

// The rows count one thing.
void write_trend_text(Output& out, const std::vector<TrendRow>& rows, const TrendRequest& request) {
  const CostUnit& unit = rows[0].unit;
  std::vector<double> amounts;
  for (const TrendRow& row : rows)
    amounts.insert(amounts.end(), {row.costs[0].value, row.costs[1].value});
  const AmountFormat amount(unit.sample_type, amounts);
  const auto margin_text = [](const Cell& margin, const auto& text_of) {
    const auto* size = std::get_if<double>(&margin);
    return size != nullptr ? Cell{text_of(*size)} : Cell{};
  };
  const auto points = [](double size) { return fmt::format("{:.2f}", size); };
  Table table = keyed_table(rows, request);
  for (size_t kind = 0; kind < (request.is_total() ? 1 : 2); ++kind) {
    const std::string name = request.is_total() ? "total" : std::array{"self", "inclusive"}[kind];
    table.columns.insert(table.columns.end(), {{"", name},
                                               {"", "+/-"},
                                               {"", request.is_total() ? "" : name + '%'},
                                               {"", request.is_total() ? "" : "+/-"}});
    for (size_t at = 0; at < rows.size(); ++at) {
      const Estimate& cost = rows[at].costs[kind];
      const Estimate& share = rows[at].shares[kind];
      table.rows[at].insert(table.rows[at].end(),
                            {amount(cost.value), margin_text(cost.margin(1), amount),
                             percent_cell(share.value), margin_text(share.margin(100), points)});
    }
  }
  for (size_t column = request.by.size() + 1; column < table.columns.size(); ++column) {
    if (!table.columns[column].heading.empty()) align_right(table, column);
  }
  out.print("Average {}{}, with 95% intervals from the spread between profiles\n\n",
            printable(unit.sample_type.name), unit.per);
  write_reading_table(out, std::move(table));
}

}  // namespace

void write_trend(Output& out, const std::string& store, const ProfileScan& scan,
                 const TrendRequest& request, TableFormat format) {
  TrendScanner scanner(request);
  scan(every_day, [&](const ScannedBatch& batch) { scanner.add(batch); });
  const std::vector<TrendRow> rows = trend_rows(std::move(scanner).finish(store), request);
  if (format != TableFormat::text) {
    write_table(out, trend_records(rows, request), format);
    return;
  }
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](const TrendRow& row) {
      return row.key.counted != first->key.counted;
    });
    if (first != rows.begin()) out.write("\n");
    write_trend_text(out, {first, end}, request);
    first = end;
  }
}

}  // namespace proflens
