#include "read/perf/sample_counts.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace proflens {
namespace {

struct SummedRow {
  std::vector<LocationId> stack;
  uint32_t context = 0;
  Weight samples = 0;
  Weight period = 0;

  bool operator==(const SummedRow&) const = default;
};

constexpr uint32_t summed_locations = 12;

// Reverses the ids, so that a stack that was not renumbered shows.
LocationId reversed(LocationId id) {
  return id_at<LocationId>(summed_locations - 1 - index_of(id));
}

std::vector<SummedRow> random_samples() {
  std::mt19937 chance(1);
  std::vector<SummedRow> samples(30'000);
  for (SummedRow& sample : samples) {
    sample.stack.resize(chance() % 6);
    for (LocationId& id : sample.stack) id = id_at<LocationId>(chance() % summed_locations);
    sample.context = static_cast<uint32_t>(chance() % 3);
    sample.period = static_cast<Weight>(chance() % 1000);
  }
  return samples;
}

std::vector<SummedRow> naive_sums(const std::vector<SummedRow>& samples) {
  std::vector<SummedRow> rows;
  std::map<std::pair<std::vector<LocationId>, uint32_t>, size_t> places;
  for (const SummedRow& sample : samples) {
    const auto [place, is_new] = places.try_emplace({sample.stack, sample.context}, rows.size());
    if (is_new) {
      rows.push_back({.stack = sample.stack, .context = sample.context});
      for (LocationId& id : rows.back().stack) id = reversed(id);
    }
    ++rows[place->second].samples;
    rows[place->second].period += sample.period;
  }
  return rows;
}

// The samples are dealt out to the workers, the last one first.
std::vector<SummedRow> aggregated(const std::vector<SummedRow>& samples, unsigned workers) {
  SampleCounts counts(workers);
  std::vector<RecentRows> recent(workers);
  for (size_t index = samples.size(); index-- > 0;) {
    const auto worker = static_cast<unsigned>(index % workers);
    recent[worker].add(samples[index].stack, samples[index].context,
                       {.samples = 1, .period = samples[index].period, .first_sequence = index});
    if (recent[worker].is_full() || index < workers) {
      counts.add(worker, recent[worker]);
      recent[worker].clear();
    }
  }
  const auto renumber = [] {
    IdVector<LocationId, LocationId> ids(summed_locations);
    for (const LocationId id : ids.ids()) ids[id] = reversed(id);
    return ids;
  };
  std::vector<SummedRow> rows(counts.row_count());
  std::vector<StackId> stack_ids(rows.size());
  const StackTable stacks = counts.finish(
      renumber, workers, [&](RowId row, StackId stack, uint32_t context, const Counts& sum) {
        rows[index_of(row)] = {.context = context, .samples = sum.samples, .period = sum.period};
        stack_ids[index_of(row)] = stack;
      });
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[row].stack.assign(stacks[stack_ids[row]].begin(), stacks[stack_ids[row]].end());
  }
  return rows;
}

TEST(SampleCounts, GivesTheNaiveSumsInTheOrderOfFirstSamplesForAnyNumberOfWorkers) {
  const std::vector<SummedRow> samples = random_samples();
  const std::vector<SummedRow> expected = naive_sums(samples);
  for (const unsigned workers : {1U, 2U, 7U}) {
    EXPECT_TRUE(aggregated(samples, workers) == expected) << workers << " workers";
  }
}

}  // namespace
}  // namespace proflens
