#include "record/stacks/frame_pointers.h"

namespace proflens {
namespace {

// Where there are no rules, the unwinder too goes by the frame pointer.
bool has_frame_pointer(const UnwindRule& rule, const Arch& arch) {
  using Kind = UnwindRule::Kind;
  if (rule.kind != Kind::simple)
    return rule.kind == Kind::generated_code || rule.kind == Kind::no_rules;
  // On AArch64 the rules go on using the stack pointer.
  return arch.frame_record_is_on_top ? rule.cfa_register == arch.frame_pointer
                                     : rule.slot_of(arch.frame_pointer).has_value();
}

}  // namespace

void extend_by_frame_pointers(std::vector<uint64_t>& chain, std::span<const uint64_t> walk,
                              const Arch& arch, const RuleLookup& rule_at) {
  size_t next = 1;  // past the sampled address
  for (size_t frame = 0; frame < chain.size() && next < walk.size(); ++frame) {
    if (!has_frame_pointer(rule_at(chain[frame]), arch)) continue;
    const uint64_t caller = walk[next++] - 1;
    if (frame + 1 < chain.size()) {
      if (chain[frame + 1] != caller) return;
    } else if (rule_at(caller).kind != UnwindRule::Kind::not_code) {
      chain.push_back(caller);
    }
  }
}

}  // namespace proflens
