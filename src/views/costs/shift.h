// Whether a level, measured in a row of periods, has shifted.
//
// A level is a count of samples over an exposure, and varies for three reasons: sampling, the
// differences between profiles, and those between days. The first two are the series' dispersion.
// The third is whatever is left around the fitted course, or with few days what is usual. The
// course is one of these, with weekends a factor apart:
//
//   step   ____----      drift   __..--~~      pulse   __----__
//
// It is fitted by quasi-Poisson likelihood, which unlike least squares is right for rare functions,
// and tested against a flat course by Student's t.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace proflens {

struct LevelPoint {
  size_t period = 0;  // several points may share one
  bool is_weekend = false;
  size_t profiles = 0;
  double level = 0;
  double exposure = 0;  // the level's variance from sampling is level / exposure
};

struct LevelSeries {
  std::vector<LevelPoint> points;  // by period
  double dispersion = 1;           // how many times that variance it is between profiles
  double dispersion_freedom = 0;
  double usual_day_deviation = 0;    // as a part of the level; assumed until days tell more
  size_t min_profiles = 3;           // on each side of a shift
  size_t min_pulse_periods = 0;      // 0 for no pulses
  bool trusts_lone_weekend = false;  // so a shift that only coincides with one is taken for real
};

enum class ShiftShape : uint8_t { step, drift, pulse };

struct ShiftCourse {
  ShiftShape shape = ShiftShape::step;
  size_t first = 0;  // the first period that differs
  size_t last = 0;   // where a drift arrives, or a pulse ends

  // From 0 before to 1 after.
  double at(size_t period) const;
};

struct Shift {
  ShiftCourse course;
  double before = 0;
  double after = 0;
  double margin = 0;    // of the difference, at 95%
  double strength = 0;  // Student's t
  double chance = 1;    // of so strong a shift at any time, if there were none
};

// The likeliest shift; nothing if the series is plainly flat.
std::optional<Shift> find_shift(const LevelSeries& series);

// Half the width of a 95% interval, in standard errors.
double student_95(double freedom);

}  // namespace proflens
