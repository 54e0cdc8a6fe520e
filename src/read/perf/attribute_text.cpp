#include "read/perf/attribute_text.h"

#include <fmt/core.h>

#include "base/text.h"

namespace proflens {
namespace {

// `names` has one word a bit.
std::string bit_names(uint64_t bits, std::string_view names) {
  std::string text;
  for (const std::string_view name : split(names, ' ')) {
    if ((bits & 1) != 0) text.append(text.empty() ? "" : "|").append(name);
    bits >>= 1;
  }
  return text;
}

std::string flags_text(uint64_t flags) {
  std::string text;
  for (const std::string_view name : split(
           "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle "
           "mmap comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data "
           "sample_id_all exclude_host exclude_guest exclude_callchain_kernel "
           "exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward "
           "namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread "
           "remove_on_exec sigtrap",
           ' ')) {
    const int width = name == "precise_ip" ? 2 : 1;
    if (const uint64_t value = flags % (uint64_t{1} << width))
      text += fmt::format(", {} = {}", name, value);
    flags >>= width;
  }
  return text;
}

}  // namespace

std::string attribute_text(const Attribute& attribute) {
  std::string text;
  const auto number = [&](std::string_view name, auto value) {
    if (value != 0) text += fmt::format(", {} = {}", name, value);
  };
  const auto hex = [&](std::string_view name, uint64_t value) {
    if (value != 0) text += fmt::format(", {} = {:#x}", name, value);
  };
  const auto bits = [&](std::string_view name, uint64_t value, std::string_view names) {
    if (value != 0) text += fmt::format(", {} = {}", name, bit_names(value, names));
  };
  number("type", attribute.type);
  number("size", attribute.size);
  hex("config", attribute.config);
  number("{ sample_period, sample_freq }", attribute.period);
  bits("sample_type", attribute.sample_type,
       "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
       "STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
       "DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT");
  bits("read_format", attribute.read_format, "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST");
  text += flags_text(attribute.flags);
  number("{ wakeup_events, wakeup_watermark }", attribute.wakeup);
  number("bp_type", attribute.breakpoint_type);
  hex("{ bp_addr, config1 }", attribute.config1);
  hex("{ bp_len, config2 }", attribute.config2);
  bits("branch_sample_type", attribute.branch_sample_type,
       "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
       "IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS");
  hex("sample_regs_user", attribute.user_register_mask);
  number("sample_stack_user", attribute.user_stack_size);
  number("clockid", static_cast<int32_t>(attribute.clock_id));
  hex("sample_regs_intr", attribute.interrupt_register_mask);
  number("aux_watermark", attribute.aux_watermark);
  number("sample_max_stack", attribute.max_stack);
  number("aux_sample_size", attribute.aux_sample_size);
  number("sig_data", attribute.signal_data);
  return text;
}

}  // namespace proflens
