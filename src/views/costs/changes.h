// What changed in each service, and when. docs/methods.md has the method.
#pragma once

#include "views/costs/cost_history.h"
#include "views/costs/shift.h"

namespace proflens {

struct ChangedCaller {
  std::string name;
  double share = 0;  // of the change
};

struct CostChange {
  std::string service;
  // None for a service that changed evenly. Several are one function under its names, oldest first.
  std::vector<CostedFunction> functions;
  ShiftCourse course;  // in ServicePeriods
  std::string first;
  std::string last;
  // In CostHistory::unit, at the service's average load.
  double before = 0;
  double after = 0;
  double margin = 0;
  double service_cost = 0;
  // In a service whose total stayed the same: its other work afterwards, as a part of that before.
  std::optional<double> other_work;
  std::vector<ChangedCaller> callers;

  double delta() const { return after - before; }
};

struct RenamedFunction {
  std::string service;
  CostedFunction before{};
  CostedFunction after{};
  std::string first;
  double cost = 0;
};

// Each period's place in the order of time.
using ServicePeriods = std::map<std::string, size_t>;

struct CostChanges {
  std::vector<CostChange> changes;                // the largest first
  std::vector<RenamedFunction> renamed;           // and no costlier; the costliest first
  std::map<std::string, ServicePeriods> periods;  // of every service
  std::vector<std::string> unjudged;              // services with one period, or too few profiles
};

// `alpha` is the chance of any false alarm.
CostChanges find_changes(const CostHistory& history, double alpha, unsigned jobs);

// Of the first `count` changes, from the profiles on both sides of each.
void find_changed_callers(const ProfileScan& scan, CostHistory& history, size_t count,
                          CostChanges& found);

}  // namespace proflens
