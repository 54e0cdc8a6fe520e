#include "record/stacks/chain_finder.h"

#include "record/stacks/frame_pointers.h"
#include "record/stacks/x86_code.h"

namespace proflens {

// They grow with each new address, so now and then they are thrown away.
struct ChainFinder::Tables {
  explicit Tables(Diagnostics& diagnostics) : rules(*host_arch(), diagnostics), unwinder(rules) {}

  bool is_old() const { return samples >= 50'000 || binaries.size() >= 512; }

  HashMap<const Binary*, std::shared_ptr<const Binary>> binaries;  // that the rules refer to
  UnwindTables rules;
  Unwinder unwinder;
  size_t samples = 0;
};

ChainFinder::ChainFinder(CodeFiles& files, DeepStacks& deep_stacks, Diagnostics& diagnostics)
    : files_(files), deep_stacks_(deep_stacks), diagnostics_(diagnostics) {}

ChainFinder::~ChainFinder() = default;

CodePlace ChainFinder::place_of(uint64_t address) {
  using Kind = CodePlace::Kind;
  const MappedCode* code = process_->code_at(address);
  if (code == nullptr) return {};
  const auto binary = code->jit ? code->jit->sampled() : files_.sampled(*code->file);
  if (tables_) tables_->binaries.try_emplace(binary.get(), binary);
  if (code->jit) return {Kind::generated_code, binary.get(), address};
  if (const auto link_address = binary->link_address(code->mapping, address)) {
    return {Kind::file, binary.get(), *link_address};
  }
  return {binary->files().program ? Kind::nothing : Kind::missing_file};
}

const UnwindRule& ChainFinder::rule_at(uint64_t address) {
  static constexpr UnwindRule unknown{UnwindRule::Kind::not_code};
  const CodePlace place = place_of(address);
  return place.binary == nullptr ? unknown
                                 : tables_->rules.step_at(*place.binary, place.link_address);
}

const Symbol* ChainFinder::function_at(uint64_t address) {
  const CodePlace place = place_of(address);
  if (place.kind != CodePlace::Kind::file) return nullptr;
  const Symbol* named = place.binary->symbol_at(place.link_address);
  return named != nullptr ? named : place.binary->unnamed_function_at(place.link_address);
}

UnwoundStack ChainFinder::unwind(const Registers& registers, const StackDump& stack) {
  return tables_->unwinder.unwind(registers, stack, {process_->version(), [this](uint64_t address) {
                                                       return place_of(address);
                                                     }});
}

// Of a sleeping thread we get no frame pointer. If no function has saved it, it is still that of
// the first function that needs it, whose prologue tells where it points.
std::optional<uint64_t> ChainFinder::lost_frame_pointer(const UnwoundStack& stuck) {
  constexpr uint64_t prologue_bytes = 48;
  const uint64_t address = stuck.addresses.back();
  const UnwindRule& rule = rule_at(address);
  if (host_arch() != &x86_64_arch || rule.kind != UnwindRule::Kind::simple ||
      rule.cfa_register != x86_64_arch.frame_pointer) {
    return std::nullopt;
  }
  const Symbol* function = function_at(address);
  if (function == nullptr) return std::nullopt;
  const std::string_view prologue = place_of(address).binary->files().program->bytes_at(
      function->start, std::min(prologue_bytes, function->end - function->start));
  return stuck.last_stack_pointer + frame_pointer_distance(rule, prologue);
}

StackEnd ChainFinder::unwind_copy(SampledState& state, const StackDump& copy) {
  const uint8_t frame_pointer = host_arch()->frame_pointer;
  UnwoundStack stack = unwind(*state.registers, copy);
  chain_.assign(stack.addresses.begin(), stack.addresses.end());
  if (stack.end != StackEnd::unreadable || state.registers->has(frame_pointer)) return stack.end;
  const auto found = lost_frame_pointer(stack);
  if (!found) return StackEnd::unreadable;
  Registers registers = *state.registers;
  registers.set(frame_pointer, *found);
  stack = unwind(registers, copy);
  if (stack.end != StackEnd::complete) return StackEnd::unreadable;  // as after alloca()
  chain_.assign(stack.addresses.begin(), stack.addresses.end());
  return stack.end;
}

// Within one file, and either through a pointer, or straight there, or there by one tail call.
bool ChainFinder::is_likely_call(uint64_t call, uint64_t callee) {
  const CodePlace from = place_of(call);
  const Symbol* function = function_at(callee);
  if (from.binary != place_of(callee).binary) return false;
  if (function == nullptr || host_arch() != &x86_64_arch) return true;
  const ElfFile& file = *from.binary->files().program;
  const auto target = x86_call_target(file, from.link_address + 1);
  const Symbol* called = target ? function_at(call + (*target - from.link_address)) : nullptr;
  return called == nullptr || called->start != *target || called->start == function->start ||
         x86_jumps_to(file, *called, function->start);
}

// The C library's first functions seldom have frame pointers.
bool ChainFinder::has_reached_entry() {
  const auto outermost = std::span(chain_).last(std::min<size_t>(chain_.size(), 2));
  return std::ranges::any_of(outermost, [this](uint64_t address) {
    const Symbol* function = function_at(address);
    return rule_at(address).kind == UnwindRule::Kind::outermost ||
           (function != nullptr && (function->name == "main" || function->name == "start_thread"));
  });
}

std::optional<UnwoundStack> ChainFinder::find(const RecordOrigin& origin, SampledState& state,
                                              const RunningProcess& process,
                                              std::optional<uint64_t> now) {
  process_ = &process;
  if (!state.registers) {  // a kernel thread, a 32-bit program, or a processor that we do not know
    chain_ = state.frame_pointer_walk;
    for (size_t frame = 0; frame < chain_.size(); ++frame)
      place_of(chain_[frame] -= frame > 0 ? 1 : 0);
    return UnwoundStack{chain_, StackEnd::no_rules};
  }
  const Arch& arch = *host_arch();
  // During exec, the registers are still those of the program that is gone.
  if (!state.kernel_chain.empty() &&
      process.code_at((*state.registers)[arch.program_counter]) == nullptr) {
    return UnwoundStack{};
  }
  if (!tables_ || tables_->is_old()) tables_ = std::make_unique<Tables>(diagnostics_);
  ++tables_->samples;

  // A copy that is not full may still be short: the kernel stops at a page that was never touched.
  const uint64_t stack_pointer = (*state.registers)[arch.stack_pointer];
  const StackEnd end = unwind_copy(state, {stack_pointer, state.stack, true});
  if (end == StackEnd::complete && state.fills_copy) {
    deep_stacks_.remember(origin.tid, origin.time, stack_pointer, std::move(state.stack));
  }
  if (end == StackEnd::complete) return UnwoundStack{chain_};

  extend_by_frame_pointers(chain_, state.frame_pointer_walk, [&](uint64_t address) {
    const Binary* binary = place_of(address).binary;
    return frame_pointer_under(rule_at(address), arch,
                               binary != nullptr && binary->go_table() != nullptr);
  });
  if (end == StackEnd::copy_too_small &&
      rule_at(chain_.back()).kind != UnwindRule::Kind::outermost) {
    const DeepStacks::CutSample cut{
        .tid = origin.tid,
        .time = origin.time,
        .copy = {stack_pointer, state.stack, state.fills_copy},
        .chain = chain_,
        .unwind = [&](const StackDump& stack) { return unwind(*state.registers, stack); },
        .is_likely_call = std::bind_front(&ChainFinder::is_likely_call, this)};
    if (now && deep_stacks_.watch(cut, *now)) return std::nullopt;
    if (std::vector<uint64_t> whole = deep_stacks_.complete(cut); !whole.empty()) {
      chain_ = std::move(whole);
      return UnwoundStack{chain_};
    }
  }
  return UnwoundStack{chain_, has_reached_entry() ? StackEnd::complete : end};
}

}  // namespace proflens
