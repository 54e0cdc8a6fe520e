// What flame graphs, the page and the terminal browser look at: one tree of call paths, and for
// each event the samples that end on them.
#pragma once

#include <string>
#include <vector>

#include "model/flat_profile.h"
#include "model/profile.h"
#include "model/waits.h"
#include "query/call_tree/call_tree.h"

namespace proflens {

// Functions of one name in one module; in a comparison, in one source file. Ids follow the order of
// names, after the root's.
struct FunctionKey {
  std::string name;
  std::string module;
  std::string file;
  FrameKind kind = FrameKind::unknown;
};

struct PathSample {
  CallNodeId path{};
  uint32_t thread = 0;  // in PathProfile::threads; in a comparison, the run
  uint64_t time = 0;
  Weight weight = 0;
  // Only single samples have these.
  bool lasts = false;  // from its time for its weight, as a wait does
  WaitReason wait = WaitReason::none;
};

struct TimedWeight {
  uint64_t time = 0;
  Weight weight = 0;
  bool lasts = false;
};

struct ListedCall {
  FunctionKeyId caller{};
  FunctionKeyId callee{};
  Weight weight = 0;
};

// The weights of one event, of one of a pprof file's sample types, or of one side of a comparison.
struct PathSeries {
  std::string name;
  SampleType sample_type;
  EventId event{};
  SampleTypeId column{};
  Weight total = 0;  // with the weight that filters removed
  std::vector<PathSample> samples;
  std::vector<TimedWeight> filtered_out;  // empty until date_filtered_weight()
  // What the tree cannot tell, because it is pruned or comes from a listing. Otherwise empty.
  IdVector<FunctionKeyId, Weight> listed_inclusive;
  std::vector<ListedCall> listed_calls;
};

// What a filter by thread id selects; without ids, by name.
struct PathThread {
  std::string name;  // its last one
  int32_t tid = -1;
  int32_t pid = -1;

  std::string label() const;
};

// How the first of two series, after, is set against the second, before.
enum class PathComparison : uint8_t { none, by_weight, by_share };

struct PathProfile {
  std::string file;
  bool is_listing = false;  // then each function is a child of the root
  bool has_callers = false;
  bool has_self = true;
  PathComparison comparison = PathComparison::none;
  IdVector<FunctionKeyId, FunctionKey> function_keys;
  IdVector<FunctionId, FunctionKeyId>
      key_of_function;  // or of a listing's entry; empty in a comparison
  CallTree tree;
  std::vector<PathThread> threads;
  std::vector<PathSeries> series;  // the first is the one to show
};

// All throw if the chosen weights are negative, since those have no width. A profile that has its
// single samples gives those, and any other its rows.
PathProfile path_profile(const Profile& profile, unsigned jobs);
PathProfile path_profile(const FlatProfile& flat_profile);

// For each sample type, the weight of each context.
using ContextWeights = IdVector<SampleTypeId, IdVector<ContextId, Weight>>;
ContextWeights weigh_contexts(const Profile& profile);
// Finds out when the weight that filters removed was sampled, so that any range of time has its
// total. `unfiltered` is of the same profile, before they did.
void date_filtered_weight(PathProfile& paths, const Profile& profile,
                          const ContextWeights& unfiltered);

// The same for single samples, each at its own time.
struct UnfilteredSample {
  TimedWeight weight;
  ThreadId thread{};
  ContextId context{};
};
std::vector<UnfilteredSample> unfiltered_samples(const Profile& profile);
void date_filtered_samples(PathProfile& paths, const Profile& profile,
                           const std::vector<UnfilteredSample>& unfiltered);

// The runs of one side of a comparison.
struct PathSide {
  std::string name;
  std::vector<const Profile*> profiles;
};
// As in `diff`, functions match by name and file, or by name alone if it lacks a file somewhere;
// modules are renamed between builds and runs. Unlike units are compared by share.
PathProfile compared_path_profile(const PathSide& after, const PathSide& before, bool by_share,
                                  unsigned jobs);
// What a weight before must be multiplied by, to compare it with one after.
double base_factor(const PathProfile& paths);
// In nanoseconds, bytes or plain counts.
double units_per_path_weight(const SampleType& sample_type);

// Installs the builder's tree, and renumbers the samples, which have its provisional ids.
void finish_paths(CallTreeBuilder builder, PathProfile& paths, unsigned jobs);

}  // namespace proflens
