#include "record/stacks/frame_pointers.h"

namespace proflens {

FramePointer frame_pointer_under(const UnwindRule& rule, const Arch& arch, bool is_go) {
  using Kind = UnwindRule::Kind;
  if (rule.kind == Kind::not_code) return FramePointer::no_code;
  // Where there are no rules, the unwinder too goes by the frame pointer.
  if (rule.kind == Kind::generated_code || rule.kind == Kind::no_rules) return FramePointer::kept;
  // Go's rules do not tell of it, but each of its functions that has a frame keeps one.
  const int64_t frame_bytes = rule.kind == Kind::general ? rule.rules->cfa_offset : rule.cfa_offset;
  if (is_go && frame_bytes > 8) return FramePointer::kept;
  // On AArch64 the rules go on using the stack pointer.
  const bool is_kept = arch.frame_record_is_on_top ? rule.cfa_register == arch.frame_pointer
                                                   : rule.slot_of(arch.frame_pointer).has_value();
  return rule.kind == Kind::simple && is_kept ? FramePointer::kept : FramePointer::absent;
}

void extend_by_frame_pointers(
    std::vector<uint64_t>& chain, std::span<const uint64_t> walk,
    const std::function<FramePointer(uint64_t address)>& frame_pointer_at) {
  size_t next = 1;  // past the sampled address
  for (size_t frame = 0; frame < chain.size() && next < walk.size(); ++frame) {
    if (frame_pointer_at(chain[frame]) != FramePointer::kept) continue;
    const uint64_t caller = walk[next++] - 1;
    if (frame + 1 < chain.size()) {
      if (chain[frame + 1] != caller) return;
    } else if (frame_pointer_at(caller) != FramePointer::no_code) {
      chain.push_back(caller);
    }
  }
}

}  // namespace proflens
