#include "views/costs/shift.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace proflens {
namespace {

using Student = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

// A score below this is never significant, which spares most series the fitting.
constexpr double min_shift_score = 8;
// What a drift or a pulse must explain beyond a step, since it has a second time to choose.
constexpr double cost_of_second_time = 6;
constexpr int fitting_rounds = 40;
// However many profiles there are, the days have tails that are heavier than normal.
constexpr double max_shift_freedom = 40;
// The usual deviation between days weighs like so many days, where those seen vary less.
constexpr double usual_days = 4;
constexpr double usual_day_freedom = 7;
constexpr double first_day_deviation = 0.005;
constexpr double fitting_precision = 1e-5;

struct CourseFit {
  double before = 0;
  double after = 0;
  double weekend = 1;
  double deviance = 0;
  std::vector<double> levels;  // at each point
};

class ShiftFitter {
 public:
  explicit ShiftFitter(const LevelSeries& series) : series_(series), points_(series.points) {
    double exposure = 0;
    for (const LevelPoint& point : points_) {
      mean_ += point.level * point.exposure;
      exposure += point.exposure;
    }
    mean_ /= exposure;
    weights_ = weights_with(series.usual_day_deviation / 2);
    set_flat_course(has_both_kinds_of_day());
  }

  std::optional<Shift> find() {
    if (series_.trusts_lone_weekend && is_weekend_a_period()) set_flat_course(false);
    const ShiftCourse step = best_step();
    if (score_of(step) < min_shift_score && !is_uneven()) return std::nullopt;
    std::optional<ShiftCourse> best;
    if (is_allowed(step)) best = step;
    const size_t end = points_.back().period;
    for (const ShiftCourse& start :
         {ShiftCourse{ShiftShape::drift, step.first, step.first + 1},
          ShiftCourse{ShiftShape::drift, 1, end}, ShiftCourse{ShiftShape::pulse, step.first, end},
          ShiftCourse{ShiftShape::pulse, 1, step.first - 1}}) {
      const ShiftCourse other = with_best_ends(start);
      if (!is_allowed(other)) continue;
      if (best) {
        const std::vector<double> weights = weights_with(day_deviation_around(other));
        const double cost = best->shape == ShiftShape::step ? cost_of_second_time : 0;
        if (fit(other, weights).deviance + cost >= fit(*best, weights).deviance) continue;
      }
      best = other;
    }
    return best ? std::optional(test(*best)) : std::nullopt;
  }

 private:
  bool has_both_kinds_of_day() const {
    const auto weekends = std::ranges::count(points_, true, &LevelPoint::is_weekend);
    return weekends > 0 && weekends < std::ssize(points_);
  }

  // Whether no period has both kinds of day, and one kind follows the other.
  bool is_weekend_a_period() const {
    size_t turns = 0;
    for (size_t at = 1; at < points_.size(); ++at) {
      if (points_[at].is_weekend == points_[at - 1].is_weekend) continue;
      turns += points_[at].period == points_[at - 1].period ? 2 : 1;
    }
    return turns == 1;
  }

  void set_flat_course(bool with_weekends) {
    has_weekends_ = with_weekends;
    flat_ = fit(flat_course, weights_).levels;
  }

  size_t kind_of(const LevelPoint& point) const {
    return has_weekends_ && point.is_weekend ? 1 : 0;
  }

  // The exposure that each point is worth, once profiles and days differ.
  std::vector<double> weights_with(double day_deviation) const {
    std::vector<double> weights;
    weights.reserve(points_.size());
    for (const LevelPoint& point : points_) {
      weights.push_back(
          1 / ((series_.dispersion / point.exposure) + (day_deviation * day_deviation * mean_)));
    }
    return weights;
  }

  // By expectation and maximization: each point's count is shared out between the two levels.
  CourseFit fit(const ShiftCourse& course, const std::vector<double>& weights) const {
    CourseFit result{
        .before = mean_, .after = mean_, .levels = std::vector<double>(points_.size())};
    const int rounds = course.first == flat_course.first ? 1 : fitting_rounds;
    for (int round = 0; round < rounds; ++round) {
      std::array<double, 2> counts{};
      std::array<double, 2> exposures{};
      for (size_t at = 0; at < points_.size(); ++at) {
        const LevelPoint& point = points_[at];
        if (rounds == 1 && kind_of(point) == 1) continue;
        const double after = course.at(point.period);
        const double level = (result.before * (1 - after)) + (result.after * after);
        const double count = level > 0 ? weights[at] * point.level / level : 0;
        const double exposure = weights[at] * (kind_of(point) == 1 ? result.weekend : 1);
        counts = {counts[0] + (count * result.before * (1 - after)),
                  counts[1] + (count * result.after * after)};
        exposures = {exposures[0] + (exposure * (1 - after)), exposures[1] + (exposure * after)};
      }
      const CourseFit last{result.before, result.after};
      if (exposures[0] > 0) result.before = std::max(counts[0] / exposures[0], least_level());
      if (exposures[1] > 0) result.after = std::max(counts[1] / exposures[1], least_level());
      fit_weekend(course, weights, result);
      const double moved =
          std::abs(result.before - last.before) + std::abs(result.after - last.after);
      if (round > 0 && moved < fitting_precision * mean_) break;
    }
    for (size_t at = 0; at < points_.size(); ++at) {
      const double seen = points_[at].level;
      const double level = result.levels[at];
      result.deviance +=
          2 * weights[at] * ((seen > 0 ? seen * std::log(seen / level) : 0) - seen + level);
    }
    return result;
  }

  double least_level() const { return 1e-9 * mean_; }

  void fit_weekend(const ShiftCourse& course, const std::vector<double>& weights,
                   CourseFit& result) const {
    double seen = 0;
    double expected = 0;
    for (size_t at = 0; at < points_.size(); ++at) {
      const double after = course.at(points_[at].period);
      result.levels[at] = (result.before * (1 - after)) + (result.after * after);
      if (kind_of(points_[at]) == 0) continue;
      seen += weights[at] * points_[at].level;
      expected += weights[at] * result.levels[at];
    }
    if (expected == 0) return;
    result.weekend = std::max(seen / expected, 1e-9);
    for (size_t at = 0; at < points_.size(); ++at) {
      if (kind_of(points_[at]) == 1) result.levels[at] *= result.weekend;
    }
  }

  double pearson(const std::vector<double>& levels, const std::vector<double>& weights) const {
    double sum = 0;
    for (size_t at = 0; at < points_.size(); ++at) {
      sum += weights[at] * std::pow(points_[at].level - levels[at], 2) / levels[at];
    }
    return sum;
  }

  bool is_uneven() const {
    const auto freedom = static_cast<double>(points_.size() - 1);
    return pearson(flat_, weights_) > freedom + (3 * std::sqrt(2 * freedom));
  }

  // The sums of a score test: what a course would explain, without fitting it.
  struct Score {
    double excess = 0;
    double squares = 0;
    std::array<double, 2> expected{};  // on each kind of day
  };
  void add_to_score(size_t at, double part, Score& score) const {
    const double expected = weights_[at] * flat_[at];
    score.excess += part * ((weights_[at] * points_[at].level) - expected);
    score.squares += part * part * expected;
    score.expected[kind_of(points_[at])] += part * expected;
  }
  Score score_of_all() const {
    Score all;
    for (size_t at = 0; at < points_.size(); ++at) add_to_score(at, 1, all);
    return all;
  }
  static double value_of(const Score& score, const Score& all) {
    double variance = score.squares;
    for (size_t kind = 0; kind < 2; ++kind) {
      if (all.expected[kind] > 0)
        variance -= std::pow(score.expected[kind], 2) / all.expected[kind];
    }
    return variance > 1e-9 * all.squares ? score.excess * score.excess / variance : 0;
  }
  double score_of(const ShiftCourse& course) const {
    Score score;
    for (size_t at = 0; at < points_.size(); ++at)
      add_to_score(at, course.at(points_[at].period), score);
    return value_of(score, score_of_all());
  }

  ShiftCourse best_step() const {
    const Score all = score_of_all();
    Score after;
    size_t profiles = 0;
    size_t all_profiles = 0;
    for (const LevelPoint& point : points_) all_profiles += point.profiles;
    std::pair<double, size_t> best{0, points_.back().period};
    for (size_t at = points_.size(); at-- > 1;) {
      add_to_score(at, 1, after);
      profiles += points_[at].profiles;
      if (points_[at - 1].period == points_[at].period ||
          std::min(profiles, all_profiles - profiles) < series_.min_profiles)
        continue;
      best = std::max(best, {value_of(after, all), points_[at].period});
    }
    return {ShiftShape::step, best.second, best.second};
  }

  bool is_allowed(const ShiftCourse& course) const {
    const size_t end = points_.back().period;
    if (course.first <= points_.front().period || course.last > end || course.last < course.first)
      return false;
    if (course.shape == ShiftShape::drift && course.last == course.first) return false;
    if (course.shape == ShiftShape::pulse &&
        (series_.min_pulse_periods == 0 || course.last == end ||
         course.last + 1 < course.first + series_.min_pulse_periods)) {
      return false;
    }
    std::array<size_t, 2> profiles{};
    for (const LevelPoint& point : points_)
      profiles[course.at(point.period) < 0.5 ? 0 : 1] += point.profiles;
    return std::min(profiles[0], profiles[1]) >= series_.min_profiles;
  }

  // Moves one end at a time to where it explains most.
  ShiftCourse with_best_ends(ShiftCourse course) const {
    double best = is_allowed(course) ? score_of(course) : 0;
    for (const auto end :
         {&ShiftCourse::last, &ShiftCourse::first, &ShiftCourse::last, &ShiftCourse::first}) {
      ShiftCourse moved = course;
      for (moved.*end = 1; moved.*end <= points_.back().period; ++(moved.*end)) {
        if (!is_allowed(moved)) continue;
        if (const double score = score_of(moved); score > best)
          std::tie(best, course) = std::pair(score, moved);
      }
    }
    return course;
  }

  // Points where the function is absent, as expected, say nothing of how days vary.
  double day_freedom(const ShiftCourse& course, const CourseFit& fitted) const {
    const auto present =
        std::ranges::count_if(fitted.levels, [&](double level) { return level > 1e-3 * mean_; });
    const int parameters = (course.shape == ShiftShape::step ? 2 : 3) + (has_weekends_ ? 1 : 0);
    return static_cast<double>(std::max<ptrdiff_t>(present - parameters, 0));
  }

  // The least at which the points lie no further from the course than they should.
  double day_deviation_around(const ShiftCourse& course) const {
    const double usual = series_.usual_day_deviation;
    double deviation = usual;
    for (int round = 0; round < 2; ++round) {
      const CourseFit fitted = fit(course, weights_with(deviation));
      const double freedom = day_freedom(course, fitted);
      if (freedom == 0) return usual;
      double seen = first_day_deviation;
      while (seen < 100 && pearson(fitted.levels, weights_with(seen)) > freedom) seen *= 1.2;
      deviation =
          std::max(seen, std::sqrt(((freedom * seen * seen) + (usual_days * usual * usual)) /
                                   (freedom + usual_days)));
    }
    return deviation;
  }

  Shift test(const ShiftCourse& course) const {
    const double deviation = day_deviation_around(course);
    const std::vector<double> weights = weights_with(deviation);
    const CourseFit fitted = fit(course, weights);
    const auto count = static_cast<double>(points_.size());
    double of_days = 0;  // their part of the variance
    double weekend = 0;
    for (size_t at = 0; at < points_.size(); ++at) {
      of_days += deviation * deviation * mean_ * weights[at] / count;
      weekend += (kind_of(points_[at]) == 1 ? fitted.weekend : 1) / count;
    }
    // Satterthwaite's degrees of freedom.
    const double between_days =
        day_freedom(course, fitted) + 1 +
        (usual_day_freedom *
         std::min(
             std::pow(series_.usual_day_deviation / std::max(deviation, first_day_deviation), 2),
             1.0));
    const double between_profiles = std::max(series_.dispersion_freedom, between_days);
    const double freedom = std::min(
        max_shift_freedom,
        1 / ((of_days * of_days / between_days) + (std::pow(1 - of_days, 2) / between_profiles)));

    Shift shift{.course = course,
                .before = fitted.before * weekend,
                .after = fitted.after * weekend,
                .strength = std::sqrt(
                    std::max(fit(flat_course, weights).deviance - fitted.deviance, 1e-12))};
    const auto times = static_cast<double>(points_.back().period - points_.front().period);
    // Neighbouring times are nearly the same test, so Bonferroni's count of them is generous.
    const double tried = course.shape == ShiftShape::step ? times : 3 * times;
    shift.chance = tried * 2 * cdf(complement(Student(freedom), shift.strength));
    shift.margin = student_95(freedom) * std::abs(shift.after - shift.before) / shift.strength;
    if (shift.before < 1e-4 * shift.after) shift.before = 0;
    if (shift.after < 1e-4 * shift.before) shift.after = 0;
    return shift;
  }

  static constexpr ShiftCourse flat_course{ShiftShape::step, SIZE_MAX, SIZE_MAX};

  const LevelSeries& series_;
  const std::vector<LevelPoint>& points_;
  double mean_ = 0;
  bool has_weekends_ = false;
  std::vector<double> weights_;  // to search with, before the days' deviation is known
  std::vector<double> flat_;     // the level of each point if nothing shifted
};

}  // namespace

double ShiftCourse::at(size_t period) const {
  if (period < first) return 0;
  if (shape == ShiftShape::pulse) return period <= last ? 1 : 0;
  return period >= last
             ? 1
             : static_cast<double>(period - first + 1) / static_cast<double>(last - first + 1);
}

std::optional<Shift> find_shift(const LevelSeries& series) {
  const auto& points = series.points;
  if (points.empty() || points.front().period == points.back().period ||
      std::ranges::all_of(points, [](const LevelPoint& point) { return point.level <= 0; })) {
    return std::nullopt;
  }
  return ShiftFitter(series).find();
}

double student_95(double freedom) { return quantile(Student(freedom), 0.975); }

}  // namespace proflens
