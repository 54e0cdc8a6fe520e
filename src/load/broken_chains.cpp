// The kernel follows frame pointers, and does not notice when a function keeps something else in
// that register. The chain then stops, or goes on into nonsense:
//
//   whole    parse <- serve <- main <- __libc_start_call_main <- 0x64e258d4c544155
//   broken   parse <- 0x20
//
// So a chain is whole if it has a function with which threads start, and otherwise the outermost
// frame that is code is to blame. Where that frame may be a start that we cannot recognize, the
// chain is not counted: good stacks must get no warning.
#include "load/broken_chains.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.h"
#include "exec/parallel.h"
#include "perf_data/header.h"
#include "query/own_code.h"
#include "symbolize/binary.h"
#include "unwind/unwind_tables.h"

namespace proflens {
namespace {

// Every recording has a few, from the loader and from functions such as malloc.
constexpr double min_broken_percent = 5;
constexpr Weight min_broken_chains = 5;
constexpr size_t default_kernel_depth = 127;  // kernel.perf_event_max_stack

bool is_named_like(const Module& module, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](auto prefix) { return module.name.starts_with(prefix); });
}

bool is_c_library(const Module& module) {
  return is_named_like(module, {"libc.so", "libc-", "ld-musl"});
}

// These do not export the functions that start their threads, which so have no name if stripped.
bool is_thread_library(const Module& module) {
  return is_c_library(module) ||
         is_named_like(module, {"libpthread", "libstdc++", "libc++", "libgomp", "libomp", "libtbb",
                                "libglib-", "libQt", "libboost_thread", "libboost_context"});
}

const Arch* arch_of(const ElfFile& file) {
  for (const Arch* arch : {&x86_64_arch, &aarch64_arch}) {
    if (file.machine() == arch->elf_machine) return arch;
  }
  return nullptr;
}

bool sets_frame_pointer(const UnwindRule& step, const Arch& arch) {
  if (step.kind != UnwindRule::Kind::simple) return true;  // as far as we can tell
  // On AArch64 the rules go on counting from the stack pointer.
  return step.cfa_register == arch.frame_pointer ||
         (&arch == &aarch64_arch && step.slot_of(arch.frame_pointer));
}

class ChainJudge {
 public:
  ChainJudge(const Profile& profile, BinaryStore& binaries)
      : profile_(profile),
        has_names_only_(!profile.metadata.perf),
        binaries_(binaries),
        roles_(profile.locations.size(), Role::not_looked_up),
        ends_(profile.locations.size()) {}

  void add(Stack stack, Weight samples) {
    // Nonsense beyond a start may happen to point at code, but hardly this often.
    constexpr size_t max_code_frames = 8;
    examined_ += samples;
    const LocationId* last_code = nullptr;
    size_t code_frames = 0;
    for (const LocationId& id : stack | std::views::reverse) {
      const Role role = role_of(id);
      if (role == Role::start) return;
      if (role == Role::nonsense) continue;
      if (role == Role::kernel || ++code_frames > max_code_frames) break;
      if (last_code == nullptr) last_code = &id;
    }
    if (last_code == nullptr) return;
    if (stack.size() >= default_kernel_depth && last_code == &stack.back()) {
      at_depth_[stack.size() - (profile_.locations[stack[0]].outside_chain ? 1 : 0)] += samples;
      return;
    }
    const bool is_caller = last_code != stack.data() && role_of(last_code[-1]) == Role::code;
    if (is_caller && !function_at(*last_code).resolved &&
        is_thread_library(module_at(*last_code))) {
      return;
    }
    // Without a binary's unwind rules, a chain of several named frames may be that of a fiber.
    if (has_names_only_ && code_frames > 1 && last_code == &stack.back()) return;
    ends_[*last_code] += samples;
  }

  // Of the same profile's other rows.
  void join(const ChainJudge& other) {
    for (const LocationId id : ends_.ids()) ends_[id] += other.ends_[id];
    for (const auto& [depth, samples] : other.at_depth_) at_depth_[depth] += samples;
    examined_ += other.examined_;
  }

  Weight examined() const { return examined_; }

  // The samples that each cause broke, by the words for it.
  std::map<std::string, Weight> causes() {
    IdVector<ModuleId, Weight> of_module(profile_.modules.size());
    for (const LocationId id : ends_.ids()) {
      // Reading unwind rules takes time, and a start that matters ends many chains.
      constexpr Weight many = 1000;
      if (ends_[id] == 0 || (ends_[id] > examined_ / many && may_start_a_fiber(id))) continue;
      of_module[profile_.mapping_of(id).module] += ends_[id];
    }
    std::map<std::string, Weight> causes;
    for (const ModuleId id : of_module.ids()) {
      const Module& module = profile_.modules[id];
      if (of_module[id] == 0 || !can_judge(module)) continue;
      causes[module.kind == ModuleKind::jit
                 ? "JIT code keeps no frame pointer: run java with -XX:+PreserveFramePointer"
                 : printable(module.name) + " keeps no frame pointer"] += of_module[id];
    }
    if (!at_depth_.empty()) {
      const auto [depth, samples] = *at_depth_.rbegin();
      causes[fmt::format("the kernel stops at {} frames: raise sysctl kernel.perf_event_max_stack",
                         depth)] = samples;
    }
    return causes;
  }

 private:
  enum class Role : uint8_t { not_looked_up, nonsense, kernel, start, code };

  const Module& module_at(LocationId id) const {
    return profile_.modules[profile_.mapping_of(id).module];
  }
  const Function& function_at(LocationId id) const {
    return profile_.functions[profile_.frames_of(id).back().function];
  }

  Role role_of(LocationId id) {
    if (roles_[id] == Role::not_looked_up) [[unlikely]]
      roles_[id] = look_up_role(id);
    return roles_[id];
  }

  Role look_up_role(LocationId id) const {
    const ModuleKind kind = module_at(id).kind;
    if (is_kernel(kind) || profile_.locations[id].mode == CpuMode::kernel) return Role::kernel;
    if (kind == ModuleKind::unknown || kind == ModuleKind::anonymous) return Role::nonsense;
    return starts_threads(profile_.strings[function_at(id).name]) ? Role::start : Role::code;
  }

  // Whether a chain that ends in this module is known to have missed its start.
  bool can_judge(const Module& module) const {
    if (module.kind == ModuleKind::jit || has_names_only_) {
      return std::ranges::any_of(profile_.modules, is_c_library);
    }
    const Binary& binary = binaries_.open(module);
    const ElfFile* file = binary.files().program.get();
    if (file == nullptr || arch_of(*file) == nullptr) return false;
    const bool is_go = file->is_from_go();  // which always keeps them
    const bool has_unnamed_start =
        binary.status() == SymbolStatus::stripped && file->section(".dynamic") == nullptr;
    return !is_go && !has_unnamed_start;
  }

  // The first function of a fiber or coroutine can have any name. But the kernel gets past any
  // other function that has a frame pointer, and a start in assembly has no rules, or says what it
  // is.
  bool may_start_a_fiber(LocationId id) {
    if (module_at(id).kind == ModuleKind::jit || has_names_only_) return false;
    const Binary& binary = binaries_.open(module_at(id));
    const Arch* arch = binary.files().program ? arch_of(*binary.files().program) : nullptr;
    const auto address =
        binary.link_address(profile_.mapping_of(id), profile_.locations[id].address);
    if (arch == nullptr || !address) return true;
    UnwindTables& tables = arch == &x86_64_arch ? x86_64_tables_ : aarch64_tables_;
    const auto has_frame_at = [&](uint64_t at) {
      return sets_frame_pointer(tables.step_at(binary, at), *arch);
    };
    // The location may stand for its whole function, whose first and last instructions have none.
    const Function& function = function_at(id);
    if (!function.resolved) return has_frame_at(*address);
    const uint64_t quarter = (function.end - function.start) / 4;
    return std::ranges::any_of(std::array{1, 2, 3}, [&](int quarters) {
      return has_frame_at(function.start + (quarters * quarter));
    });
  }

  const Profile& profile_;
  bool has_names_only_;  // as in the text of perf script, which need not have come from the kernel
  BinaryStore& binaries_;
  Diagnostics damaged_rules_;  // of no concern to a view that unwinds nothing
  UnwindTables x86_64_tables_{x86_64_arch, damaged_rules_};
  UnwindTables aarch64_tables_{aarch64_arch, damaged_rules_};
  IdVector<LocationId, Role> roles_;
  IdVector<LocationId, Weight> ends_;
  std::map<size_t, Weight> at_depth_;  // the greatest is the kernel's limit
  Weight examined_ = 0;
};

bool has_other_source_of_callers(const PerfEvent& event) {
  return event.attribute.has(SampleField::user_stack) || event.attribute.recording_id() != 0 ||
         event.attribute.has(BranchFlag::call_stack);
}

std::string broken_chains_text(const ProfileMetadata& metadata,
                               const std::map<std::string, Weight>& causes) {
  constexpr size_t max_causes = 4;
  std::vector<std::pair<std::string, Weight>> ranked(causes.begin(), causes.end());
  std::ranges::stable_sort(ranked, std::greater{}, &std::pair<std::string, Weight>::second);
  std::string text = printable(metadata.file) + ": " + metadata.early_ends.text();
  for (const auto& [cause, samples] :
       std::span(ranked).first(std::min(ranked.size(), max_causes))) {
    const double percent = percent_of(samples, static_cast<Weight>(metadata.early_ends.examined));
    if (percent >= 0.5) text += fmt::format("\n  {:5.1f}%  {}", percent, cause);
  }
  if (std::ranges::any_of(ranked,
                          [](const auto& cause) { return cause.first.ends_with("pointer"); })) {
    text += "\n  Record with --call-graph dwarf, or build that code with -fno-omit-frame-pointer.";
  }
  return text;
}

}  // namespace

void BrokenChains::add(const Profile& profile, BinaryStore& binaries, unsigned jobs) {
  const ProfileMetadata& metadata = profile.metadata;
  const SampleTypeId samples = profile.sample_counts();
  if (!metadata.perf && metadata.format != "perf-script") return;
  if (!metadata.has_stacks || samples == no_id<SampleTypeId>) return;
  const std::deque<PerfEvent> no_events;
  const auto& events = metadata.perf ? metadata.perf->events : no_events;
  if (std::ranges::any_of(events, has_other_source_of_callers)) return;
  IdVector<EventId, uint8_t> has_chains;
  for (const Event& event : profile.events) {
    const auto recorded = std::ranges::find(events, event.name, &PerfEvent::name);
    has_chains.add(recorded == events.end() || recorded->has_callers());
  }

  // Each judge has tables of all locations, which only many rows pay for.
  constexpr size_t rows_worth_a_judge = 40'000;
  std::vector<std::unique_ptr<ChainJudge>> judges(
      threads_for(profile.rows.size(), rows_worth_a_judge, jobs));
  const auto judge_rows = [&](size_t part, size_t begin, size_t end) {
    constexpr size_t look_ahead = 16;
    judges[part] = std::make_unique<ChainJudge>(profile, binaries);
    for (size_t index = begin; index < end; ++index) {
      if (index + look_ahead < end) {
        const Stack soon = profile.stack_of(id_at<RowId>(index + look_ahead));
        if (!soon.empty()) __builtin_prefetch(&soon.back());
      }
      const auto row = id_at<RowId>(index);
      if (has_chains[profile.context_of(row).event] == 0) continue;
      judges[part]->add(profile.stack_of(row), profile.weights[samples][row]);
    }
  };
  parallel_ranges(static_cast<unsigned>(judges.size()), profile.rows.size(), judge_rows);
  ChainJudge& judge = *judges.front();
  for (const auto& other : std::span(judges).subspan(1)) judge.join(*other);
  for (const auto& [cause, count] : judge.causes()) samples_by_cause_[cause] += count;
  examined_ = examined_.value_or(0) + judge.examined();
}

void BrokenChains::report(ProfileMetadata& metadata, Diagnostics& diagnostics) const {
  if (!metadata.perf && metadata.early_ends.count > 0) {
    diagnostics.warn(printable(metadata.file) + ": " + metadata.early_ends.text() +
                     "\n  perf record --call-graph dwarf needs no frame pointers.");
    return;
  }
  if (!examined_) return;
  Weight broken = 0;
  for (const auto& [cause, count] : samples_by_cause_) broken += count;
  if (broken < min_broken_chains || percent_of(broken, *examined_) < min_broken_percent) broken = 0;
  metadata.early_ends = {static_cast<uint64_t>(broken), static_cast<uint64_t>(*examined_)};
  if (broken > 0) diagnostics.warn(broken_chains_text(metadata, samples_by_cause_));
}

}  // namespace proflens
