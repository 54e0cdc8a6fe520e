// The one model of a sampled profile: tables of plain values that refer to each other by id.
// A row is a stack, a context and one weight per sample type. Most views read only rows.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/string_pool.h"
#include "base/weight.h"
#include "model/early_ends.h"
#include "model/frame_kind.h"
#include "model/module.h"
#include "model/sample_details.h"
#include "model/sample_table.h"
#include "model/sample_type.h"
#include "model/stack_table.h"

namespace proflens {

enum class FunctionId : uint32_t {};
enum class ContextId : uint32_t {};
enum class EventId : uint32_t {};
enum class SampleTypeId : uint32_t {};
enum class LabelSetId : uint32_t {};  // the default value is the empty set

// In the order of the kernel's PERF_RECORD_MISC_* values.
enum class CpuMode : uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

struct Function {
  StringId name{};         // demangled
  StringId system_name{};  // as the linker knows it; may be empty
  StringId file{};
  ModuleId module = unknown_module;
  // The symbol's range in its binary's own addresses; both 0 when unknown.
  uint64_t start = 0;
  uint64_t end = 0;
  uint32_t line = 0;
  // False for code that has no symbol: a function whose range is known, named "[module+0x1a30]",
  // or the placeholder for all the rest, named "[module]".
  bool resolved = true;
  FrameKind kind = FrameKind::unknown;  // where it is not inlined

  bool is_placeholder() const { return !resolved && start == end; }
};

struct Frame {
  FunctionId function{};
  StringId file{};
  uint32_t line = 0;
  uint32_t column : 31 = 0;
  uint32_t is_folded : 1 = 0;  // the linker gave other functions the same code

  bool operator==(const Frame&) const = default;
};

struct Location {
  uint64_t address = 0;  // at run time
  MappingId mapping = unknown_mapping;
  uint32_t generation = 0;  // tells apart JIT code that reuses an address
  uint32_t width = 0;       // of a histogram's bucket; 0 for an exact address
  CpuMode mode = CpuMode::unknown;
  bool is_return = false;  // so the line is that of the call before it
  bool unwound = false;    // found by unwinding a copied stack
  // A sampled address that the recorded chain does not begin with: see
  // ReadOptions::recorded_chains.
  bool outside_chain = false;
  // A run in Profile::frames. Every location has at least one frame once it is loaded.
  uint32_t first_frame = 0;
  uint32_t frame_count = 0;
};

struct Label {
  StringId key{};
  StringId text{};  // empty for a number
  int64_t number = 0;
  StringId unit{};

  auto operator<=>(const Label&) const = default;
};

// The circumstances of a sample. Fields that are unknown, or were not needed, keep their defaults.
struct Context {
  EventId event{};
  CpuMode mode = CpuMode::unknown;
  StringId comm{};       // the thread's name at the time
  StringId last_comm{};  // its name when the recording ended
  int32_t pid = -1;
  int32_t tid = -1;
  int32_t cpu = -1;
  StringId cgroup{};
  uint64_t time = 0;  // nanoseconds, rounded down to ReadOptions::time_step
  LabelSetId labels{};
  DetailsId details{};

  bool operator==(const Context&) const = default;
};

struct Event {
  std::string name;
  // Set when it differs from the sample type's: a clock event's period is in nanoseconds.
  std::string period_unit;
  // Events that were recorded as a group share a leader. The leader has the group's name.
  EventId group_leader = no_id<EventId>;
  std::string group_name;
  bool is_tracepoint = false;
  // With intervals: its samples stand for the time that threads ran, between their waits.
  bool shows_running = false;
  // Weight that filters removed, which still counts towards totals. Empty, or one per sample type.
  IdVector<SampleTypeId, Weight> filtered_out;
};

struct Row {
  StackId stack{};
  ContextId context{};
  uint64_t first_time = 0;  // of its earliest sample
};

struct PerfHeader;

// Facts about a profile as a whole.
struct ProfileMetadata {
  std::string file;
  std::string format;
  bool has_stacks = false;  // the input has callers, whether or not they were needed
  bool has_times = false;
  bool has_thread_ids = false;  // in its format, though the samples at hand may have none
  uint64_t first_time = 0;      // on the samples' clock
  uint64_t duration_ns = 0;
  int64_t wall_clock_ns = 0;  // since 1970; 0 when unknown
  uint64_t lost_samples = 0;
  uint64_t lost_in_buffers = 0;  // those of them that only LOST records tell of
  EarlyEnds early_ends;
  bool is_cut_short = false;  // the input is known to lack its end, so its totals are too small
  // The distance between samples, where the format has one.
  SampleType period_sample_type;
  int64_t period = 0;
  std::vector<std::string> comments;
  // The kinds of record that the file has beside its samples, and how many of each.
  std::vector<std::pair<std::string, int64_t>> other_records;
  // Its labels of these names, if it is one of a store's profiles.
  std::string service;
  std::string benchmark;
  std::string doc_url;  // of a page that explains the profile
  // Regular expressions for frames that a pprof file asks to have cut, once they have names.
  std::string drop_frames;
  std::string keep_frames;
  std::shared_ptr<const PerfHeader> perf;  // perf.data only
};

// A pprof file carries ProfileMetadata::lost_samples as a comment: the number, and then this.
inline constexpr std::string_view lost_samples_comment = " samples were lost while recording";

struct Profile {
  // Starts with the unknown module and mapping, and the empty label set.
  Profile();

  ProfileMetadata metadata;
  StringPool strings;
  IdVector<ModuleId, Module> modules;
  IdVector<MappingId, Mapping> mappings;
  IdVector<FunctionId, Function> functions;
  std::vector<Frame> frames;
  IdVector<LocationId, Location> locations;
  StackTable stacks;
  IdVector<LabelSetId, std::vector<Label>> label_sets;
  IdVector<EventId, Event> events;  // at least one
  IdVector<ContextId, Context> contexts;
  IdVector<RowId, Row> rows;
  IdVector<SampleTypeId, SampleType> sample_types;
  IdVector<SampleTypeId, IdVector<RowId, Weight>> weights;
  // What a view of one weight shows.
  SampleTypeId sample_type{};
  // Empty unless the input has times and ReadOptions::samples or ::intervals asked for them.
  IdVector<ThreadId, Thread> threads;
  SampleTable samples;
  std::vector<Interval> intervals;  // by thread

  DetailTables details;

  // Innermost first: all but the last were inlined.
  std::span<const Frame> frames_of(LocationId id) const {
    return std::span(frames).subspan(locations[id].first_frame, locations[id].frame_count);
  }
  const Mapping& mapping_of(LocationId id) const { return mappings[locations[id].mapping]; }
  std::string_view name_of(FunctionId id) const { return strings[functions[id].name]; }
  Stack stack_of(RowId id) const { return stacks[rows[id].stack]; }
  const Context& context_of(RowId id) const { return contexts[rows[id].context]; }
  Weight weight_of(RowId id) const { return weights[sample_type][id]; }

  bool has_inlined_frames() const;
  // The sample type that counts samples, or no_id.
  SampleTypeId sample_counts() const;
  void set_frames(LocationId id, std::span<const Frame> chain);
  // Both include the weight that filters removed.
  Weight total(SampleTypeId of) const;
  Weight total(SampleTypeId of, EventId event) const;
};

}  // namespace proflens
