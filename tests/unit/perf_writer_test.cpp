#include "perf_data/write/perf_writer.h"

#include <gtest/gtest.h>

#include <random>

#include "load/loader.h"
#include "record/kernel/event_plan.h"
#include "record/live_recording.h"

namespace proflens {
namespace {

class PerfWriterTest : public testing::Test {
 protected:
  // Random addresses do not shrink, so a round takes several compressed records.
  Round round_of(size_t samples) {
    RecordEncoder encoder(events.size());
    for (size_t count = 0; count < samples; ++count) {
      std::vector<uint64_t> chain(RecordEncoder::max_chain_frames / samples);
      for (uint64_t& address : chain) address = random() >> 1;
      encoder.add(
          {.misc = 2, .origin = {1, 1, ++time}, .ip = chain[0], .period = 1, .user_chain = chain});
    }
    return {encoder.take(), 1, time};
  }

  // Fails the test if the reader finds the file damaged.
  static Weight samples_in(const std::string& bytes) {
    const ScratchCopy file(bytes);
    Diagnostics diagnostics;
    const auto profile =
        std::get<Profile>(Loader({}, diagnostics).load(file.path(), {.stacks = false}));
    EXPECT_FALSE(profile.metadata.is_cut_short);
    EXPECT_EQ(profile.metadata.perf->feature_text(Feature::perf_version), "ours");
    Weight total = 0;
    for (const RowId row : profile.rows.ids()) total += profile.weight_of(row);
    return total;
  }

  const std::vector<DescribedEvent> events =
      plan_events({}, {}, 1 << 20, own_recording_mark).written;
  const FeatureSet features =
      describing_features(events, {"proflens", std::string(70'000, 'x')}, "ours");
  std::mt19937_64 random{1};
  uint64_t time = 0;
};

TEST_F(PerfWriterTest, TheFileIsWholeAfterEveryWriteAndEveryPartOfAnAppend) {
  std::string file;
  std::vector<std::string> states;
  const auto write_at = [&](uint64_t offset, std::string_view bytes) {
    if (offset == file.size())
      states.push_back(file + std::string(bytes.substr(0, bytes.size() / 2)));
    states.push_back(file.replace(offset, bytes.size(), bytes));
  };
  PerfFileWriter writer(write_at, events, features);
  Weight safe = 0;
  for (const size_t samples : {1, 100, 7, 30}) {
    states.clear();
    Round round = round_of(samples);
    if (samples == 30) round.build_ids["/bin/app"] = {"0123456789abcdef"};
    writer.add(round);
    ASSERT_EQ(states.size(), 4U);
    for (size_t state = 0; state < 3; ++state) EXPECT_EQ(samples_in(states[state]), safe);
    EXPECT_EQ(samples_in(file), safe += static_cast<Weight>(samples));
  }
}

TEST_F(PerfWriterTest, APipeHasTheSameSamples) {
  const File pipe = File::scratch();
  PerfPipeWriter writer(pipe, events, features);
  for (const size_t samples : {1, 100}) writer.add(round_of(samples));
  std::string bytes(pipe.size(), '\0');
  pipe.read_at(0, bytes);
  EXPECT_EQ(samples_in(bytes), 101);
}

TEST(RecentStretches, AreBoundedInCountAndInBytes) {
  RecentStretches stretches(3, 30);
  for (const char* records : {"1", "2", "3", "4"})
    stretches.add(std::string("maps") + records + ":", records);
  EXPECT_EQ(stretches.records(), "maps2:234");
  stretches.add("maps5:", "five five five five");
  EXPECT_EQ(stretches.records(), "maps5:five five five five");
}

}  // namespace
}  // namespace proflens
