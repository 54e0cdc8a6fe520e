// The compiler knows source and not addresses, so a place is a line's distance from the start of
// its function, which survives edits elsewhere, and a discriminator for the blocks of one line:
//
//   work:1000:5             the function, its total, and how often it was entered
//    2.1: 70 helper:70      a block ran 70 times, and called helper
//    3: mix:300             a call that was inlined, with its own lines below
//     1: 30
//
// The rules for counts are those of llvm-profgen, to which LLVM's thresholds are tuned.
#include <fmt/format.h>

#include <algorithm>

#include "base/option.h"
#include "base/text.h"
#include "write/compiler/counted_code.h"

namespace proflens {
namespace {

using LinePlace = std::pair<uint32_t, uint32_t>;  // the line's offset, and its discriminator

struct LineSamples {
  Weight count = 0;
  std::map<std::string_view, Weight> callees;
};

struct FunctionProfile {
  Weight total = 0;
  Weight entries = 0;
  std::map<LinePlace, LineSamples> lines;
  std::map<LinePlace, std::map<std::string_view, FunctionProfile>> inlined;
};

// LLVM packs three numbers into DWARF's one: the discriminator proper, into how many iterations
// one of an unrolled loop turned, and which copy this is. Each takes 1, 7 or 14 bits.
uint32_t take_packed_number(uint32_t& packed) {
  const uint32_t bits = packed;
  if ((bits & 1) != 0) {
    packed >>= 1;
    return 0;
  }
  const bool is_long = (bits & 0x40) != 0;
  packed >>= is_long ? 14 : 7;
  return ((bits >> 1) & 0x1f) | (is_long ? (bits >> 2) & 0xfe0 : 0);
}

class SampleProfile {
 public:
  // With flow-sensitive discriminators, DWARF's number is taken as it is.
  explicit SampleProfile(bool is_flow_sensitive) : is_flow_sensitive_(is_flow_sensitive) {}

  bool empty() const { return functions_.empty(); }

  void add_instruction(const SourcePoint& point, const CountedInstruction& instruction) {
    if (!is_named(point)) return;
    FunctionProfile& function = profile_of(*point.scope, instruction.executions * instruction.size);
    uint32_t packed = point.discriminator;
    take_packed_number(packed);
    const Weight copies = is_flow_sensitive_ ? 1 : std::max(take_packed_number(packed), 1U);
    Weight& count = function.lines[place_of(point.line, point.discriminator, *point.scope)].count;
    count = std::max(count, instruction.executions * copies);
  }

  // `from` is null for a caller in another binary.
  void add_call(const SourcePoint* from, const SourcePoint& entry, Weight count) {
    if (!is_named(entry) || count == 0) return;
    const SourceScope* callee = entry.scope;
    while (callee->caller != nullptr) callee = callee->caller;
    add_weight(functions_[callee->name].entries, count);
    if (from == nullptr || !is_named(*from)) return;
    const LinePlace place = place_of(from->line, from->discriminator, *from->scope);
    add_weight(profile_of(*from->scope, 0).lines[place].callees[callee->name], count);
  }

  void write(Output& out) const {
    std::vector<std::pair<std::string_view, const FunctionProfile*>> sorted;
    sorted.reserve(functions_.size());
    for (const auto& [name, function] : functions_) sorted.emplace_back(name, &function);
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto& entry) { return entry.second->total; });
    for (const auto& [name, function] : sorted) {
      out.print("{}:{}:{}\n", name, function->total, function->entries);
      write_body(out, *function, 1);
    }
  }

 private:
  // A name with a blank or a control character could not be read back.
  static bool is_named(const SourcePoint& point) {
    const auto is_plain = [](unsigned char character) { return character > ' '; };
    for (const SourceScope* scope = point.scope; scope != nullptr; scope = scope->caller) {
      if (scope->name.empty() || !std::ranges::all_of(scope->name, is_plain)) return false;
    }
    return point.scope != nullptr;
  }

  LinePlace place_of(uint32_t line, uint32_t discriminator, const SourceScope& scope) const {
    return {(line - scope.first_line) & 0xffff,
            is_flow_sensitive_ ? discriminator : take_packed_number(discriminator)};
  }

  // Adds to its total, and to those of the functions that it was inlined into.
  FunctionProfile& profile_of(const SourceScope& scope, Weight weight) {
    const SourceScope* caller = scope.caller;
    FunctionProfile& function =
        caller == nullptr
            ? functions_[scope.name]
            : profile_of(*caller, weight)
                  .inlined[place_of(scope.call_line, scope.call_discriminator, *caller)]
                          [scope.name];
    add_weight(function.total, weight);
    return function;
  }

  static void write_place(Output& out, LinePlace place, size_t depth) {
    out.print("{:{}}{}", "", depth, place.first);
    if (place.second != 0) out.print(".{}", place.second);
  }

  static void write_body(Output& out, const FunctionProfile& function, size_t depth) {
    for (const auto& [place, line] : function.lines) {
      std::vector<std::pair<std::string_view, Weight>> callees(line.callees.begin(),
                                                               line.callees.end());
      std::ranges::stable_sort(callees, std::greater(),
                               [](const auto& entry) { return entry.second; });
      Weight calls = 0;
      for (const auto& [name, count] : callees) add_weight(calls, count);
      write_place(out, place, depth);
      out.print(": {}", std::max(line.count, calls));
      for (const auto& [name, count] : callees) out.print(" {}:{}", name, count);
      out.write("\n");
    }
    for (const auto& [place, callees] : function.inlined) {
      for (const auto& [name, callee] : callees) {
        write_place(out, place, depth);
        out.print(": {}:{}\n", name, callee.total);
        write_body(out, callee, depth + 1);
      }
    }
  }

  bool is_flow_sensitive_;
  std::map<std::string_view, FunctionProfile> functions_;
};

struct CountedCall {
  uint64_t source;
  uint64_t target;
  Weight count;
};

// A branch to the start of a function is a call, or a tail call. Without branches, a direct one is
// taken to have run as often as its block.
std::vector<CountedCall> find_calls(const ProfiledBinary& profiled,
                                    std::span<const ExecutedFunction> functions) {
  std::vector<CountedCall> calls;
  const auto add = [&](uint64_t source, uint64_t target, Weight count) {
    const Symbol* symbol = profiled.binary.symbol_at(target);
    if (symbol != nullptr && symbol->start == target && !contains(symbol->name, ".cold"))
      calls.push_back({source, target, count});
  };
  for (const auto& [ends, taken] : profiled.counts.branches)
    add(ends.first, ends.second, taken.count);
  if (!calls.empty() || profiled.counts.samples.empty()) return calls;
  for (const ExecutedFunction& function : functions) {
    for (const CountedInstruction& each : function.code) {
      const bool is_tail_call = each.flow == Flow::jump && each.target != function.symbol->start;
      if (each.target && (each.flow == Flow::call || is_tail_call))
        add(each.address, *each.target, each.executions);
    }
  }
  return calls;
}

bool has_flow_sensitive_discriminators(const Binary& binary) {
  return std::ranges::count(binary.symbols().symbols(), "__llvm_fs_discriminator__",
                            &Symbol::name) > 0;
}

}  // namespace

void write_llvm_sample(Output& out, const ProfiledBinary& profiled) {
  const Binary& binary = profiled.binary;
  const ElfFile& program = *binary.files().program;
  if (program.section(".pseudo_probe") != nullptr) {
    throw Error::in_file(
        program.path(), "it was built with pseudo probes, whose profiles only llvm-profgen writes");
  }
  const std::vector<ExecutedFunction> functions = count_instructions(profiled);
  const std::vector<CountedCall> calls = find_calls(profiled, functions);
  std::vector<uint64_t> addresses;
  for (const ExecutedFunction& function : functions) {
    for (const Instruction& each : function.code) addresses.push_back(each.address);
  }
  for (const CountedCall& call : calls)
    addresses.insert(addresses.end(), {call.source, call.target});
  std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  const SourcePoints found =
      binary.locate(addresses, SourceDetail::scopes_and_lines, profiled.jobs);
  const auto point_at = [&](uint64_t address) -> const SourcePoint& {
    return found.points[std::ranges::lower_bound(addresses, address) - addresses.begin()];
  };

  SampleProfile profile(has_flow_sensitive_discriminators(binary));
  for (const ExecutedFunction& function : functions) {
    for (const CountedInstruction& each : function.code)
      profile.add_instruction(point_at(each.address), each);
  }
  for (const auto& [source, target, count] : calls)
    profile.add_call(source == ExecutionCounts::elsewhere ? nullptr : &point_at(source),
                     point_at(target), count);
  if (profile.empty()) {
    throw Error::in_file(
        program.path(),
        fmt::format("none of the code that ran has debug information; build it with -g, or see {}",
                    Option::debug_dir));
  }
  profile.write(out);
}

}  // namespace proflens
