#include "views/annotate/annotation.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/option.h"
#include "disasm/straight_runs.h"
#include "views/annotate/annotated_lines.h"
#include "views/annotate/instruction_for.h"

namespace proflens {
namespace {

struct PlacedSamples {
  uint64_t address;  // link-time, if the binary is known
  SampledLocation sampled;
};

// In most formats a function is one symbol. Where the profile brought its own names, it may be
// more.
struct CodePiece {
  const Symbol* symbol;
  uint32_t generation;
};

class Annotator {
 public:
  Annotator(const Profile& profile, const FunctionSamples& samples, const Binary& binary)
      : profile_(profile), function_(profile.functions[samples.function]), binary_(binary) {
    result_.name = profile.name_of(samples.function);
    if (samples.inlined != no_id<FunctionId>) {
      result_.inlined_into = std::exchange(result_.name, profile.name_of(samples.inlined));
      inlined_ = {samples.inlined, profile.name_of(samples.inlined),
                  profile.strings[profile.functions[samples.inlined].system_name]};
    }
    result_.is_of_calls = samples.is_of_calls;
    result_.module = binary.module().path.empty() ? binary.module().name : binary.module().path;
    result_.counts = samples.counts;
    for (const SampledLocation& sampled : samples.locations) place(sampled);
    std::ranges::stable_sort(placed_, {}, &PlacedSamples::address);
  }

  Annotation run(const AnnotationOptions& options) {
    for (const auto& [start, piece] : pieces_) add_code(piece, options.code);
    if (pieces_.empty()) result_.why_no_code = why_no_symbol();
    result_.start = pieces_.empty() ? function_.start : pieces_.begin()->first;
    add_bare_addresses();
    for (const auto& [address, sampled] : placed_) {
      if (auto* instruction = instruction_of(address, sampled))
        instruction->counts.add(sampled.counts);
    }
    for (const AnnotatedInstruction& instruction : result_.instructions) {
      if (!instruction.target || instruction.flow == Flow::call) continue;
      auto* target = instruction_for(result_.instructions, *instruction.target, 0);
      if (target != nullptr) target->is_jump_target = true;
    }
    if (inlined_) keep_inlined_code(options.jobs);
    if (options.lines) add_lines(options);
    return std::move(result_);
  }

 private:
  void place(const SampledLocation& sampled) {
    const Location& location = profile_.locations[sampled.location];
    const Mapping& mapping = profile_.mapping_of(sampled.location);
    // A return address is just past its call.
    const uint64_t address =
        location.address - (location.is_return && location.address != 0 ? 1 : 0);
    const auto linked = binary_.link_address(mapping, address);
    placed_.push_back({linked.value_or(mapping.offset_of(address)), sampled});
    result_.bucket_width = std::max(result_.bucket_width, location.width);
    if (!linked || function_.is_placeholder()) return;
    // A bucket may begin in the function before.
    if (*linked < function_.start && function_.start - *linked < location.width) {
      placed_.back().address = function_.start;
    }
    const Symbol* symbol = function_.resolved
                               ? binary_.symbol_at(placed_.back().address, location.generation)
                               : nullptr;
    if (symbol == nullptr) symbol = binary_.unnamed_function_at(placed_.back().address);
    if (symbol != nullptr)
      pieces_.try_emplace(symbol->start, CodePiece{symbol, location.generation});
  }

  std::string why_no_symbol() const {
    if (binary_.module().path.empty()) return "the profile names no binary for this function";
    if (binary_.status() == SymbolStatus::found || binary_.status() == SymbolStatus::stripped) {
      return "no symbol of " + result_.module + " covers these addresses";
    }
    return fmt::format("the recorded build of {} was not found; see {}, {} and {}", result_.module,
                       Option::binary, Option::symfs, Option::debug_dir);
  }

  void add_code(const CodePiece& piece, const CodeOptions& options) {
    FunctionCode code = function_code(binary_, *piece.symbol, piece.generation, options);
    if (code.instructions.empty()) result_.why_no_code = std::move(code.why_missing);
    for (NamedInstruction& instruction : code.instructions) {
      // Symbols may nest.
      if (result_.instructions.empty() ||
          result_.instructions.back().address < instruction.address) {
        result_.instructions.push_back({std::move(instruction)});
      }
    }
  }

  AnnotatedInstruction* instruction_of(uint64_t address, const SampledLocation& sampled) {
    return instruction_for(result_.instructions, address,
                           profile_.locations[sampled.location].width);
  }

  // So that no sample is lost where there is no code.
  void add_bare_addresses() {
    std::vector<AnnotatedInstruction> bare;
    for (const auto& [address, sampled] : placed_) {
      const bool has_address = profile_.locations[sampled.location].address != 0 ||
                               profile_.locations[sampled.location].width != 0;
      if (!has_address || instruction_of(address, sampled) != nullptr) continue;
      if (bare.empty() || bare.back().address != address) {
        bare.push_back({{{.address = address, .decoded = false}}});
      }
    }
    std::ranges::move(bare, std::back_inserter(result_.instructions));
    std::ranges::stable_sort(result_.instructions, {}, &Instruction::address);
  }

  SourcePoints source_points(unsigned jobs) const {
    std::vector<uint64_t> addresses;
    addresses.reserve(result_.instructions.size());
    for (const Instruction& instruction : result_.instructions) {
      addresses.push_back(instruction.address);
    }
    if (pieces_.empty()) return {};
    if (const JitDump* dump = binary_.jit_dump()) {
      const auto& [start, piece] = *pieces_.begin();
      return {dump->locate(*dump->find(start, piece.generation), addresses), {}};
    }
    return binary_.locate(addresses, SourceDetail::scopes_and_lines, jobs);
  }

  // Where the binary does not say which they are, all instructions stay.
  void keep_inlined_code(unsigned jobs) {
    const SourcePoints found = source_points(jobs);
    const auto is_inside = [&](const SourcePoint& point) {
      return inlined_->copy_at(point) != nullptr;
    };
    if (std::ranges::none_of(found.points, is_inside)) return;
    std::vector<AnnotatedInstruction> kept;
    for (size_t index = 0; index < found.points.size(); ++index) {
      AnnotatedInstruction& instruction = result_.instructions[index];
      if (is_inside(found.points[index]) || !instruction.counts.empty())
        kept.push_back(std::move(instruction));
    }
    result_.instructions = std::move(kept);
  }

  void add_lines(const AnnotationOptions& options) {
    AnnotatedLines lines(result_, options.inlines, inlined_);
    const SourcePoints found = source_points(options.jobs);
    const auto has_line = [](const SourcePoint& point) { return point.line != 0; };
    if (std::ranges::any_of(found.points, has_line)) {
      for (size_t index = 0; index < found.points.size(); ++index) {
        lines.add(found.points[index], result_.instructions[index]);
      }
    } else {
      for (const auto& [address, sampled] : placed_) {
        lines.add(profile_, sampled, instruction_of(address, sampled));
      }
    }
    lines.finish(binary_, options.sources);
  }

  const Profile& profile_;
  const Function& function_;
  const Binary& binary_;
  std::optional<InlinedFunction> inlined_;
  std::vector<PlacedSamples> placed_;
  std::map<uint64_t, CodePiece> pieces_;
  Annotation result_;
};

}  // namespace

Annotation annotate(const Profile& profile, const FunctionSamples& samples, BinaryStore& binaries,
                    const AnnotationOptions& options) {
  const ModuleId module = samples.locations.empty()
                              ? profile.functions[samples.function].module
                              : profile.mapping_of(samples.locations[0].location).module;
  return Annotator(profile, samples, binaries.open(profile.modules[module])).run(options);
}

void add_branch_counts(Annotation& annotation, const ExecutionCounts& counts) {
  std::vector<AnnotatedInstruction>& code = annotation.instructions;
  if (code.empty()) return;
  const auto is_inside = [&](auto entry, const auto& map) {
    return entry != map.end() && entry->first.first <= code.back().address;
  };
  const ExecutionCounts::AddressPair start{code.front().address, 0};
  for (auto each = counts.branches.lower_bound(start); is_inside(each, counts.branches); ++each) {
    AnnotatedInstruction* source = instruction_for(code, each->first.first, 0);
    if (source == nullptr) continue;
    add_weight(source->branch.taken, each->second.count);
    add_weight(source->branch.mispredicted, each->second.mispredicted);
  }
  for (auto each = counts.runs.lower_bound(start); is_inside(each, counts.runs); ++each) {
    const auto run = straight_run(code, each->first.first, each->first.second);
    if (!run) continue;
    for (size_t at = run->first; at <= run->second; ++at)
      add_weight(code[at].branch.runs, each->second);
    add_weight(code[run->second].branch.ended_runs, each->second);
  }
}

}  // namespace proflens
