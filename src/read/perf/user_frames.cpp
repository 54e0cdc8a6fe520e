#include "read/perf/user_frames.h"

#include <fmt/core.h>

#include <bit>
#include <numeric>

#include "base/hash.h"
#include "base/option.h"
#include "read/perf/jit_generations.h"

namespace proflens {
namespace {

constexpr uint64_t register_abi_64 = 2;
constexpr uint8_t no_dwarf_number = UINT8_MAX;

// Told by the set of registers, which unlike the header's features is there in a cut file too.
const Arch* arch_with(uint64_t mask) {
  constexpr uint64_t x86_64_registers = 0xff0fff;
  constexpr uint64_t aarch64_vector_length = uint64_t{1} << 46;
  if ((mask & ~aarch64_vector_length) >> 31 == 3) return &aarch64_arch;
  if (mask <= 0xffffff || (mask & 0xffffff) == x86_64_registers) return &x86_64_arch;
  return nullptr;
}

// On AArch64 perf's numbers are DWARF's.
uint8_t dwarf_register(const Arch& arch, unsigned perf_number) {
  constexpr uint8_t none = no_dwarf_number;
  constexpr std::array<uint8_t, 24> x86_64 = {0,  3,    2,    1,    4,    5,    6,    7,
                                              16, none, none, none, none, none, none, none,
                                              8,  9,    10,   11,   12,   13,   14,   15};
  if (&arch == &aarch64_arch) return static_cast<uint8_t>(perf_number);
  return perf_number < x86_64.size() ? x86_64[perf_number] : none;
}

Registers sampled_registers(const Arch& arch, uint64_t mask, std::string_view values) {
  Registers registers;
  for (const char* value = values.data(); mask != 0; mask &= mask - 1, value += 8) {
    const uint8_t number = dwarf_register(arch, std::countr_zero(mask));
    if (number < Registers::count)
      registers.set(number, load<uint64_t>(value, std::endian::little));
  }
  return registers;
}

size_t kernel_part_size(std::string_view chain, std::endian order) {
  size_t size = 0;
  while (size < chain.size() && load<uint64_t>(&chain[size], order) != user_chain_marker) size += 8;
  return size;
}

std::string advice_on_copy_size(uint32_t size) {
  constexpr uint32_t largest_copy = 65528;
  if (size >= largest_copy) {
    return "no copy is larger, so build with -fno-omit-frame-pointer and use --call-graph fp";
  }
  return fmt::format("use perf record --call-graph dwarf,{}", std::min(4 * size, largest_copy));
}

}  // namespace

void UnwindCounts::add(const UnwindCounts& other) {
  for (size_t end = 0; end < by_end.size(); ++end) by_end[end] += other.by_end[end];
  other_processor += other.other_processor;
  by_recorder |= other.by_recorder;
  cut_at = std::max(cut_at, other.cut_at);
}

struct UserFrameFinder::Worker {
  explicit Worker(BinaryStore& store) : jit_epochs(store) {}

  JitEpochs jit_epochs;
  std::optional<Unwinder> x86_64;
  std::optional<Unwinder> aarch64;
  HashMap<ModuleId, const Binary*> binaries;
  std::vector<uint64_t> branches;
  std::vector<uint64_t> stored_chain;
  // In turn, since StackBuilder compares each chain with the one before.
  std::array<std::string, 2> mended_chains;
  size_t mended_count = 0;
  UnwindCounts counts;
};

UserFrameFinder::UserFrameFinder(const ReadContext& context, std::endian order)
    : context_(context),
      order_(order),
      x86_64_tables_(x86_64_arch, context.diagnostics),
      aarch64_tables_(aarch64_arch, context.diagnostics),
      workers_(context.jobs) {}

UserFrameFinder::~UserFrameFinder() = default;

UserFrameFinder::Worker& UserFrameFinder::worker_state(unsigned worker) {
  if (!workers_[worker]) workers_[worker] = std::make_unique<Worker>(context_.binaries);
  return *workers_[worker];
}

UserFrames UserFrameFinder::find(unsigned worker, const Sample& sample, const SampleTail& tail,
                                 AddressSpace space) {
  const Attribute& attribute = sample.source->attribute;
  if (attribute.recording_id() != 0 && context_.read_options.stacks) {
    return read_unwound_chain(worker_state(worker), sample, tail.chain);
  }
  const bool has_copy = attribute.has(SampleField::user_stack) && tail.register_abi != 0;
  const bool has_branches = attribute.has(BranchFlag::call_stack) && !tail.branches.empty();
  if (!context_.read_options.stacks || (!has_copy && !has_branches)) return {};

  const size_t kernel_size = kernel_part_size(tail.chain, order_);
  const std::string_view kernel_chain = tail.chain.substr(0, kernel_size);
  const std::string_view user_chain = tail.chain.substr(kernel_size);
  if (has_copy) {
    // Some recorders keep the frame pointers' chain too, which beats an empty copy.
    if (tail.user_stack.empty() && !user_chain.empty()) return {};
    return {unwind(worker_state(worker), sample, tail, space), kernel_chain, true};
  }
  // A kernel thread finds the branches of whatever ran before it.
  if (user_chain.empty() && sample.mode != CpuMode::user) return {};
  return {read_branches(worker_state(worker), tail, user_chain), kernel_chain};
}

std::string_view UserFrameFinder::with_leaf_caller(unsigned worker, const Sample& sample,
                                                   const SampleTail& tail, AddressSpace space) {
  const uint64_t mask = sample.source->attribute.user_register_mask;
  const uint8_t link_register = aarch64_arch.return_address;
  const bool is_aarch64 = mask == uint64_t{1} << link_register || arch_with(mask) == &aarch64_arch;
  if (!is_aarch64 || tail.register_abi != register_abi_64 || order_ != std::endian::little ||
      !context_.read_options.stacks) {
    return tail.chain;
  }
  const size_t caller_at =
      kernel_part_size(tail.chain, order_) + 16;  // past the marker and the leaf
  const auto link = sampled_registers(aarch64_arch, mask, tail.user_registers).get(link_register);
  if (caller_at > tail.chain.size() || !link) return tail.chain;

  Worker& state = worker_state(worker);
  if (!state.aarch64) state.aarch64.emplace(aarch64_tables_);
  const auto find_code = [&](uint64_t address) { return place_of(state, space, address); };
  const auto entry_at = [&](size_t at) { return load<uint64_t>(&tail.chain[at], order_); };
  const auto caller = state.aarch64->caller_in_link_register(
      entry_at(caller_at - 8), *link, {std::bit_cast<uintptr_t>(space), std::cref(find_code)});
  // Some compilers describe a frame only after all of it is set up.
  if (!caller || (caller_at < tail.chain.size() && entry_at(caller_at) == *caller))
    return tail.chain;

  std::string& chain = state.mended_chains[state.mended_count++ % 2];
  chain = tail.chain;
  chain.insert(caller_at, 8, '\0');
  for (size_t byte = 0; byte < 8; ++byte)
    chain[caller_at + byte] = static_cast<char>(*caller >> (8 * byte));
  return chain;
}

std::span<const uint64_t> UserFrameFinder::unwind(Worker& worker, const Sample& sample,
                                                  const SampleTail& tail, AddressSpace space) {
  const Attribute& attribute = sample.source->attribute;
  const Arch* arch = order_ == std::endian::little && tail.register_abi == register_abi_64
                         ? arch_with(attribute.user_register_mask)
                         : nullptr;
  const Registers registers =
      arch != nullptr ? sampled_registers(*arch, attribute.user_register_mask, tail.user_registers)
                      : Registers{};
  if (arch == nullptr || !registers.has(arch->program_counter) ||
      !registers.has(arch->stack_pointer)) {
    ++worker.counts.other_processor;
    return {};
  }
  // During exec, the registers are still those of the program that is gone.
  if (sample.mode == CpuMode::kernel && space.find(registers[arch->program_counter]) == nullptr) {
    return {};
  }
  const bool is_x86 = arch == &x86_64_arch;
  std::optional<Unwinder>& unwinder = is_x86 ? worker.x86_64 : worker.aarch64;
  if (!unwinder) unwinder.emplace(is_x86 ? x86_64_tables_ : aarch64_tables_);

  const uint64_t time = attribute.has(AttributeFlag::use_clock_id) ? sample.time : UINT64_MAX;
  const auto find_code = [&](uint64_t address) { return place_of(worker, space, address, time); };
  // Rules for JIT code hold until its address is reused. The factor spreads the epochs over all
  // ids.
  const uint64_t epoch = worker.jit_epochs.of_unwind_rules(space, time);
  const uint64_t map_id = std::bit_cast<uintptr_t>(space) + (epoch * 0x9e3779b97f4a7c15);
  const StackDump copy{registers[arch->stack_pointer], tail.user_stack, tail.user_stack_is_cut};
  const UnwoundStack stack = unwinder->unwind(registers, copy, {map_id, std::cref(find_code)});
  ++worker.counts.by_end[index_of(stack.end)];
  if (stack.end == StackEnd::copy_too_small) {
    worker.counts.cut_at = std::max(worker.counts.cut_at, attribute.user_stack_size);
  }
  return stack.addresses;
}

const Binary& UserFrameFinder::binary_of(Worker& worker, const MemoryMapping& region) const {
  const Binary*& binary = worker.binaries[region.module->id];
  if (binary == nullptr) binary = &context_.binaries.open(region.module->module);
  return *binary;
}

CodePlace UserFrameFinder::place_of(Worker& worker, AddressSpace space, uint64_t address,
                                    uint64_t time) const {
  using Kind = CodePlace::Kind;
  const MemoryMapping* region = space.find(address);
  if (region == nullptr) return {};
  const Module& module = region->module->module;
  if (module.kind == ModuleKind::jit) {
    const MemoryMapping* announced = space.find(jit_dump_address);
    const Binary* dumped = announced != nullptr ? &binary_of(worker, *announced) : nullptr;
    const JitDump* dump = dumped != nullptr ? dumped->jit_dump() : nullptr;
    if (dump == nullptr) return {Kind::generated_code, &binary_of(worker, *region), address};
    return {Kind::generated_code, dumped, address,
            dump->generation_at(address, dump->has_clock_times() ? time : UINT64_MAX)};
  }
  if (module.kind != ModuleKind::user && module.kind != ModuleKind::vdso) return {};
  const Binary& binary = binary_of(worker, *region);
  if (const auto link_address = binary.link_address(region->mapping, address)) {
    return {Kind::file, &binary, *link_address};
  }
  if (binary.files().program) return {};
  // Some runtimes keep generated code in a file that has no name.
  return {module.path.starts_with("/memfd:") ? Kind::generated_code : Kind::missing_file};
}

UserFrames UserFrameFinder::read_unwound_chain(Worker& worker, const Sample& sample,
                                               std::string_view chain) const {
  const size_t kernel_size = kernel_part_size(chain, order_);
  worker.stored_chain.clear();
  for (size_t at = kernel_size + 8; at < chain.size(); at += 8) {
    worker.stored_chain.push_back(load<uint64_t>(&chain[at], order_));
  }
  if (worker.stored_chain.empty()) return {};
  const size_t end = (sample.misc >> stack_end_shift) & stack_end_mask;
  ++worker.counts.by_end[std::min(end, index_of(StackEnd::unreadable))];
  worker.counts.by_recorder = true;
  return {worker.stored_chain, chain.substr(0, kernel_size), true};
}

// Each record is a call that has not returned, the latest first.
std::span<const uint64_t> UserFrameFinder::read_branches(Worker& worker, const SampleTail& tail,
                                                         std::string_view user_chain) const {
  constexpr size_t branch_bytes = 24;
  // perf starts at the latest call's target. The interrupted address, if known, is more exact.
  const bool start_at_target = context_.read_options.recorded_chains || user_chain.size() < 16;
  worker.branches.assign(
      1, load<uint64_t>(&(start_at_target ? tail.branches : user_chain)[8], order_));
  for (size_t at = 0; at < tail.branches.size(); at += branch_bytes) {
    worker.branches.push_back(load<uint64_t>(&tail.branches[at], order_));
  }
  return worker.branches;
}

UnwindCounts UserFrameFinder::counts() const {
  UnwindCounts sum;
  for (const auto& worker : workers_) {
    if (worker) sum.add(worker->counts);
  }
  return sum;
}

void report_early_ends(const UnwindCounts& counts, ProfileMetadata& metadata,
                       Diagnostics& diagnostics) {
  // Every recording has a few, from processes that are starting or ending.
  constexpr double min_percent = 1;
  const auto with_end = [&](StackEnd end) { return counts.by_end[index_of(end)]; };
  const uint64_t all =
      std::accumulate(counts.by_end.begin(), counts.by_end.end(), counts.other_processor);
  const uint64_t early = all - with_end(StackEnd::complete);
  const auto percent = [&](uint64_t count) {
    return percent_of(static_cast<Weight>(count), static_cast<Weight>(all));
  };
  metadata.early_ends = {percent(early) < min_percent ? 0 : early, all};
  if (metadata.early_ends.count == 0) return;

  std::string message = metadata.file + ": " + metadata.early_ends.text();
  if (counts.by_recorder) {  // for which perf's options are no help
    for (size_t end = 1; end < counts.by_end.size(); ++end) {
      if (counts.by_end[end] == 0) continue;
      message += fmt::format("\n  {:5.1f}%  {}", percent(counts.by_end[end]),
                             cause_of(id_at<StackEnd>(end)));
    }
    return diagnostics.warn(message);
  }
  const auto explain = [&](uint64_t count, std::string_view cause, std::string_view advice) {
    if (count > 0) message += fmt::format("\n  {:5.1f}%  {}: {}", percent(count), cause, advice);
  };
  explain(with_end(StackEnd::copy_too_small),
          fmt::format("stack copy too small ({} bytes)", counts.cut_at),
          advice_on_copy_size(counts.cut_at));
  explain(with_end(StackEnd::binary_missing), "binary missing",
          fmt::format("give {} or {}, or let perf record cache binaries (no -N or -B)",
                      Option::symfs, Option::debug_dir));
  explain(with_end(StackEnd::no_rules), "code with no unwind rules and no frame pointer",
          "build with -fasynchronous-unwind-tables, or have the JIT keep frame pointers");
  explain(with_end(StackEnd::unreadable), "stack unreadable",
          "usual during exec and page faults on the stack; perf record --all-user avoids those");
  explain(counts.other_processor, "registers are not those of x86-64 or AArch64",
          "use perf record --call-graph fp");
  diagnostics.warn(message);
}

}  // namespace proflens
