#pragma once

#include "fleet/series_choice.h"
#include "fleet/storage/catalog.h"
#include "views/costs/cost_history.h"

namespace proflens {

// The chosen profiles of a store, to be read any number of times. No rewrite ends while it lives.
class StoreScan {
 public:
  enum class Units : uint8_t { one, all };  // as a view has them, or as SQL does
  StoreScan(Store& store, const ProfileFilter& filter, const SeriesChoice& choice, Units units,
            Diagnostics& diagnostics);

  const std::vector<CatalogEntry>& profiles() const { return profiles_; }
  // Throws unless some profile has it.
  void require_label(const std::string& key) const;
  ProfileScan scanner() const { return std::bind_front(&StoreScan::scan, this); }

 private:
  void scan(const WantsDay& wants, const std::function<void(const ScannedBatch&)>& visit) const;

  Store& store_;
  StoreLock lock_;
  std::vector<CatalogEntry> profiles_;
  struct BatchSeries {
    BatchName name;
    int64_t day = 0;
    std::map<int32_t, std::string> measures;  // of its chosen series, by their numbers
  };
  std::vector<BatchSeries> batches_;
};

// From the tables that spark/fleet_job.py wrote.
CostHistory read_cost_history(Database& database, const std::string& folder,
                              Diagnostics& diagnostics);

}  // namespace proflens
