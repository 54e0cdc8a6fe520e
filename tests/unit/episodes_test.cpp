// Seeded, simulated runs, whose episodes are known because they were planted.
#include "views/timeline/episodes.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/hash.h"
#include "model/profile_builder.h"

namespace proflens {
namespace {

constexpr uint64_t sample_ns = 1'000'000;

struct SimulatedRun {
  size_t samples = 4000;  // of each thread
  size_t threads = 1;
  size_t tasks = 8;
  double stay = 1;          // for how many samples it stays in a task
  bool is_regular = false;  // then it takes them in turn, each for just that long
  // The planted episode: 50 samples of the first thread, of which this share is in `planted`.
  double planted_share = 0;
  std::string planted = "compact";
};

constexpr size_t planted_length = 50;

// Each task has two callees of its own, and one that all share.
Profile simulate(const SimulatedRun& run, unsigned seed, size_t planted_at) {
  Profile profile;
  ProfileBuilder builder(profile);
  builder.add_sample_type({"samples", "count"});
  profile.events.add({});
  std::mt19937 chance(seed);
  const auto draw = [&] { return static_cast<double>(chance()) * 0x1p-32; };
  std::vector<size_t> task_of(run.threads);
  for (size_t thread = 0; thread < run.threads; ++thread) profile.threads.add({});
  const ContextId context = builder.context({});
  HashMap<std::string, std::array<RowId, 3>> rows;
  const auto row_of = [&](const std::string& task, size_t callee) {
    const auto [entry, is_new] = rows.try_emplace(task);
    for (size_t each = 0; is_new && each < 3; ++each) {
      const std::array stack{
          builder.named_location(each == 0 ? "copy" : task + "_part" + std::to_string(each)),
          builder.named_location(task), builder.named_location("serve"),
          builder.named_location("main")};
      entry->second[each] =
          builder.add_row(profile.stacks.intern(stack), context, std::array<Weight, 1>{1});
    }
    return entry->second[callee];
  };
  for (size_t at = 0; at < run.samples; ++at) {
    for (size_t thread = 0; thread < run.threads; ++thread) {
      size_t& task = task_of[thread];
      if (run.is_regular) {
        task = static_cast<size_t>(static_cast<double>(at) / run.stay) % run.tasks;
      } else if (draw() * run.stay < 1) {
        task = static_cast<size_t>(draw() * draw() *
                                   static_cast<double>(run.tasks));  // the first most
      }
      const bool is_planted =
          thread == 0 && at - planted_at < planted_length && draw() < run.planted_share;
      profile.samples.push_back(
          {at * sample_ns, 1,
           row_of(is_planted ? run.planted : "task" + std::to_string(task), chance() % 3),
           id_at<ThreadId>(thread)});
    }
  }
  state_frame_kinds(profile);
  return profile;
}

constexpr unsigned simulated_runs = 40;

unsigned runs_with_any_episode(const SimulatedRun& run) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < simulated_runs; ++seed)
    count += find_episodes(simulate(run, seed, 0), 1).empty() ? 0 : 1;
  return count;
}

unsigned runs_with_the_planted_episode(const SimulatedRun& run) {
  unsigned count = 0;
  for (unsigned seed = 0; seed < simulated_runs; ++seed) {
    const size_t planted_at = (seed * size_t{997}) % (run.samples - planted_length);
    const Profile profile = simulate(run, seed, planted_at);
    for (const EpisodeGroup& group : find_episodes(profile, 1)) {
      const Episode& episode = group.episodes.front();
      const size_t middle = (episode.start + episode.end) / 2 / sample_ns;
      const bool is_it = profile.strings[group.subject.function] == run.planted &&
                         middle - planted_at < planted_length &&
                         episode.end - episode.start < 3 * planted_length * sample_ns &&
                         episode.threads.front() == ThreadId{0};
      count += is_it ? 1 : 0;
    }
  }
  return count;
}

TEST(Episodes, SteadyRunsHaveNone) {
  for (const SimulatedRun& run :
       std::initializer_list<SimulatedRun>{{},
                                           {.tasks = 200},
                                           {.samples = 500},
                                           {.samples = 1000, .threads = 4},
                                           {.stay = 3},
                                           {.stay = 10},
                                           {.tasks = 40, .stay = 10},
                                           {.stay = 20},
                                           {.samples = 1500, .threads = 3, .stay = 10},
                                           {.tasks = 4, .stay = 5, .is_regular = true},
                                           {.tasks = 8, .stay = 25, .is_regular = true},
                                           {.tasks = 2, .stay = 60, .is_regular = true}}) {
    EXPECT_LE(runs_with_any_episode(run), simulated_runs / 20)
        << run.samples << " samples, " << run.threads << " threads, " << run.tasks
        << " tasks, staying " << run.stay;
  }
}

TEST(Episodes, FiftyPlantedSamplesAreFoundWithTheirFunction) {
  for (const SimulatedRun& run : std::initializer_list<SimulatedRun>{
           {.planted_share = 1},
           {.planted_share = 0.6},
           {.planted_share = 0.7, .planted = "task3"},
           {.samples = 1000, .threads = 8, .planted_share = 0.9, .planted = "task3"},
           {.stay = 3, .planted_share = 1},
           {.stay = 5, .planted_share = 1},
           {.tasks = 4, .stay = 5, .is_regular = true, .planted_share = 1}}) {
    EXPECT_GE(runs_with_the_planted_episode(run), simulated_runs - (simulated_runs / 20))
        << run.threads << " threads, staying " << run.stay << ", " << run.planted_share << " in "
        << run.planted;
  }
}

}  // namespace
}  // namespace proflens
