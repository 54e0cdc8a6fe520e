// What a processor or a tracepoint tells of a sample, beyond where and when it was taken. Only
// perf.data has these, and they are read only for a view that asks: see ReadOptions.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/string_pool.h"
#include "base/weight.h"
#include "model/module.h"
#include "model/stack_table.h"

namespace proflens {

enum class DetailsId : uint32_t {};  // the default value has none

// The low half of the kernel's word, as a little-endian machine lays it out.
struct BranchFlags {
  static constexpr uint32_t outcome_mask = 0xf;
  static constexpr uint32_t cycles_mask = 0xffff0;

  uint32_t bits = 0;

  bool is_mispredicted() const { return (bits & 1) != 0; }
  bool is_predicted() const { return (bits & 2) != 0; }  // a processor may tell neither
  bool is_in_transaction() const { return (bits & 4) != 0; }
  bool is_abort() const { return (bits & 8) != 0; }
  // Since the branch before; 0 if not counted.
  uint32_t cycles() const { return (bits & cycles_mask) >> 4; }
  uint32_t type() const { return (bits >> 20) & 0xf; }

  bool operator==(const BranchFlags&) const = default;
};

struct Branch {
  LocationId source{};
  LocationId target{};
  BranchFlags flags;
};

// Fields that were not recorded are 0.
struct MemoryAccess {
  uint64_t address = 0;
  uint64_t physical_address = 0;
  uint64_t source = 0;  // see DataSource
  uint64_t latency = 0;
  uint32_t instruction_latency = 0;
  uint32_t stage_cycles = 0;  // or, on x86, those until the instruction retired
  uint64_t data_page_size = 0;
  uint64_t code_page_size = 0;
};

// What lies at a data address.
struct DataPlace {
  ModuleId module = unknown_module;
  StringId symbol{};
  uint64_t offset = 0;  // from the start of the symbol
};

struct SampleDetails {
  MemoryAccess access;
  DataPlace data;
  StringId trace{};    // a tracepoint's text
  BranchFlags branch;  // in a row that stands for one branch
  // The sample's branch stack, newest first: a run in DetailTables::branches.
  uint32_t first_branch = 0;
  uint32_t branch_count = 0;
};

// Sums over the branches at one location of the stacks that BranchUse::in_stacks makes.
struct BranchTotals {
  Weight arrivals = 0;
  Weight mispredicted = 0;  // of those
  Weight aborts = 0;
  Weight departures = 0;
  Weight cycles = 0;  // before those
  // Of the loops that were folded at a departure.
  Weight loops = 0;
  Weight iterations = 0;
  Weight loop_cycles = 0;
};

// A record that is no sample, such as an mmap or a context switch.
struct ListedRecord {
  uint64_t time = 0;
  StringId comm{};
  int32_t pid = 0;
  int32_t tid = 0;
  int32_t cpu = 0;
  uint32_t event = 0;
  bool has_thread = true;  // else only its text is known
  std::string text;        // safe for a terminal
};

struct DetailTables {
  bool rows_are_branches = false;  // see BranchUse::as_samples
  IdVector<DetailsId, SampleDetails> of_samples = IdVector<DetailsId, SampleDetails>(1);
  std::vector<Branch> branches;
  IdVector<LocationId, BranchTotals> branch_totals;  // may be empty
  std::vector<ListedRecord> records;                 // in order of time

  std::span<const Branch> branches_of(DetailsId id) const {
    return std::span(branches).subspan(of_samples[id].first_branch, of_samples[id].branch_count);
  }
};

}  // namespace proflens
