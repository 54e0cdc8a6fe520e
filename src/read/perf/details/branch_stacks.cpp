#include "read/perf/details/branch_stacks.h"

#include <algorithm>

#include "base/text.h"

namespace proflens {
namespace {

bool has_32_bit_kernel(const PerfHeader& header) {
  const std::string_view machine = header.feature_text(Feature::architecture);
  return !machine.empty() && !contains(machine, "64");
}

// The shortest run of branches at the start that comes again at once; 0 if there is none.
size_t loop_length(std::span<const Branch> branches) {
  for (size_t length = 1; 2 * length <= branches.size(); ++length) {
    if (std::ranges::equal(branches.first(length), branches.subspan(length, length), {},
                           &Branch::source, &Branch::source)) {
      return length;
    }
  }
  return 0;
}

}  // namespace

BranchStacks::BranchStacks(StackBuilder& builder, const PerfHeader& header,
                           const ReadOptions& read_options)
    : builder_(builder),
      order_(header.order),
      has_narrow_kernel_(!header.is_pipe && has_32_bit_kernel(header)),
      has_runs_(read_options.branches == BranchUse::as_samples_with_runs),
      flags_mask_(BranchFlags::outcome_mask |
                  (read_options.branch_cycles ? BranchFlags::cycles_mask : 0)) {}

std::span<const Branch> BranchStacks::located(std::string_view entries) {
  located_.resize(entries.size() / BranchEntry::bytes);
  for (size_t index = 0; index < located_.size(); ++index) {
    const BranchEntry entry = branch_entry(entries, index, order_);
    located_[index] = {locate(entry.source), locate(entry.target), entry.flags};
  }
  return located_;
}

void BranchStacks::count(const Sample& sample, TaskId task, std::string_view entries,
                         uint32_t context) {
  constexpr uint64_t most_in_a_record = max_record_bytes / BranchEntry::bytes;
  const std::span<const Branch> branches = located(entries);
  // Between two calls, say, other branches may have been taken.
  const bool has_runs = has_runs_ && sample.source->attribute.has(BranchFlag::any);
  // All keys come first: hashing one that was just written, field by field, stalls the processor.
  keys_.resize(branches.size());
  for (size_t index = 0; index < branches.size(); ++index) {
    const Branch& branch = branches[index];
    const bool has_run = has_runs && index + 1 < branches.size();
    keys_[index] = {.target = branch.target,
                    .source = branch.source,
                    .run_start = has_run ? branches[index + 1].target : no_id<LocationId>,
                    .flags = {branch.flags.bits & flags_mask_},
                    .context = context};
  }
  for (size_t index = 0; index < keys_.size(); ++index) {
    // Rows are numbered by their first samples, so no two branches may have one number.
    const uint64_t sequence = (sample.moment.sequence * most_in_a_record) + index;
    counts_[keys_[index]].add({.samples = 1,
                               .period = 1,
                               .first_time = sample.time,
                               .first_sequence = sequence,
                               .first_rank = static_cast<uint32_t>(sequence),
                               .first_task = task});
  }
}

// How many of the innermost callers made a call that is still among the branches.
size_t BranchStacks::calls_in_history(const SampleTail& tail) const {
  constexpr uint64_t longest_call = 8;
  std::vector<uint64_t> addresses;
  for (size_t at = 0; at < tail.chain.size(); at += sizeof(uint64_t)) {
    const auto address = load<uint64_t>(&tail.chain[at], order_);
    if (address < first_chain_marker) addresses.push_back(address);
  }
  size_t caller = 1;
  for (size_t index = 0; index < located_.size() && caller < addresses.size(); ++index) {
    const uint64_t source = branch_entry(tail.branches, index, order_).source;
    if (addresses[caller] - source - 1 < longest_call) ++caller;
  }
  return caller - 1;
}

void BranchStacks::add_to_history(const Branch& branch) {
  history_.insert(history_.end(), {branch.target, branch.source});
  BranchTotals& target = totals_[branch.target];
  ++target.arrivals;
  target.mispredicted += branch.flags.is_mispredicted() ? 1 : 0;
  target.aborts += branch.flags.is_abort() ? 1 : 0;
  BranchTotals& source = totals_[branch.source];
  ++source.departures;
  source.cycles += branch.flags.cycles();
}

Stack BranchStacks::with_history(const Sample& sample, const SampleTail& tail, Stack stack) {
  history_.assign(1, builder_.locate(sample.ip, {.mode = sample.mode, .outside_chain = true}));
  std::span<const Branch> rest = located(tail.branches);
  // An entry that the processor has not filled yet is all zeros.
  while (!rest.empty() && branch_entry(tail.branches, rest.size() - 1, order_).source == 0)
    rest = rest.first(rest.size() - 1);

  while (!rest.empty()) {
    const size_t length = loop_length(rest);
    const std::span<const Branch> turn = rest.first(std::max<size_t>(length, 1));
    for (const Branch& branch : turn) add_to_history(branch);
    if (length == 0) {
      rest = rest.subspan(1);
      continue;
    }
    BranchTotals& loop = totals_[turn.front().source];
    ++loop.loops;
    while (rest.size() >= length &&
           std::ranges::equal(turn, rest.first(length), {}, &Branch::source, &Branch::source)) {
      ++loop.iterations;
      for (const Branch& branch : rest.first(length)) loop.loop_cycles += branch.flags.cycles();
      rest = rest.subspan(length);
    }
  }
  const Stack callers = stack.subspan(std::min(stack.size(), 1 + calls_in_history(tail)));
  history_.insert(history_.end(), callers.begin(), callers.end());
  return history_;
}

void BranchStacks::add_totals_to(IdVector<LocationId, BranchTotals>& totals,
                                 const IdVector<LocationId, LocationId>& new_ids) const {
  if (!totals_.empty()) totals.resize(new_ids.size());
  for (const auto& [location, own] : totals_) {
    for (Weight BranchTotals::* const sum :
         {&BranchTotals::arrivals, &BranchTotals::mispredicted, &BranchTotals::aborts,
          &BranchTotals::departures, &BranchTotals::cycles, &BranchTotals::loops,
          &BranchTotals::iterations, &BranchTotals::loop_cycles}) {
      totals[new_ids[location]].*sum += own.*sum;
    }
  }
}

}  // namespace proflens
