// Weights and shares as pprof prints them: "1.28s", "28524.01MB", "190", " 8.52%".
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/weight.h"
#include "model/sample_type.h"
#include "render/table.h"

namespace proflens {

// In the unit that suits this one weight. Counts have no suffix.
std::string format_weight(Weight weight, const SampleType& sample_type);

// One unit for a whole table, chosen from its smallest weight that is not zero, and its total.
class WeightFormat {
 public:
  WeightFormat(const SampleType& sample_type, Weight smallest, Weight total);
  std::string operator()(Weight weight) const;

 private:
  double multiplier_;
  double divisor_ = 1;
  std::string suffix_;
};

// The same for means and rates, which are in the sample type's own unit. All get as many decimals
// as show three digits of the largest and two of the smallest, down to a thousandth of the largest.
class AmountFormat {
 public:
  AmountFormat(const SampleType& sample_type, std::span<const double> amounts);
  AmountFormat(const SampleType& sample_type, double amount)
      : AmountFormat(sample_type, std::span(&amount, 1)) {}

  std::string operator()(double amount) const;
  std::string with_sign(double amount) const { return (amount > 0 ? "+" : "") + (*this)(amount); }

 private:
  double multiplier_ = 1;
  int decimals_ = 0;
  std::string suffix_;
};

// For CSV and JSON: a plain number in the sample type's own unit.
Cell weight_cell(Weight weight, const SampleType& sample_type);

// Six characters wide, with at least two significant digits and no sign.
std::string format_share(Weight part, Weight total);

// A weight in its sample type's units, exactly: "12" or "0.25".
std::string exact_decimal(Weight weight, int decimals);

}  // namespace proflens
