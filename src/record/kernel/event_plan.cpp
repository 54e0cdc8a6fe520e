#include "record/kernel/event_plan.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <ctime>

namespace proflens {
namespace {

constexpr size_t kibibyte = 1024;

void ask_for_changes(Attribute& attribute, const KernelAbilities& abilities) {
  using enum AttributeFlag;
  for (const AttributeFlag flag : {mmap, mmap2, comm, comm_exec, task}) attribute.set(flag);
  attribute.set(build_id, abilities.gives_build_ids);
}

// What the opened and the written attribute have in common.
Attribute counting_attribute(const EventChoice& choice, SamplingRate rate,
                             const KernelAbilities& abilities) {
  using enum AttributeFlag;
  Attribute attribute{
      .type = choice.type,
      .config = choice.config,
      .period = rate.is_frequency ? std::min(rate.value, abilities.max_frequency) : rate.value,
      .clock_id = CLOCK_MONOTONIC};
  const bool in_user = choice.user || !choice.kernel;
  const bool in_kernel = choice.kernel || (!choice.user && abilities.samples_kernel);
  attribute.set(frequency, rate.is_frequency);
  attribute.set(exclude_user, !in_user);
  attribute.set(exclude_kernel, !in_kernel);
  attribute.set(exclude_hypervisor, !in_user || !in_kernel);
  attribute.set(exclude_guest, in_user && in_kernel);  // as perf does, so that the name is plain
  attribute.set(use_clock_id);
  return attribute;
}

void ask_for_origins(Attribute& attribute) {
  using enum SampleField;
  attribute.set({tid, time, id, cpu});
  attribute.set(AttributeFlag::sample_id_all);
  attribute.set(AttributeFlag::disabled);
  attribute.set(AttributeFlag::watermark);
}

// 0 if that cannot be known.
uint64_t samples_a_second(const Attribute& attribute) {
  if (attribute.has(AttributeFlag::frequency)) return attribute.period;
  return attribute.is_clock() ? 1000 * millisecond / attribute.period : 0;
}

// A ring is charged the whole size of each copy, however little of the stack there is.
PlannedEvent sampling_event(Attribute attribute, size_t event, size_t ring_bytes, size_t max_copy) {
  using enum SampleField;
  // The reader may be kept from its CPU for a hundredth of a second.
  const size_t samples_in_a_ring = std::max<size_t>(32, samples_a_second(attribute) / 100);
  ask_for_origins(attribute);
  attribute.set({ip, chain});
  // Newer kernels refuse a user who may not sample them, unless chains leave them out as well.
  attribute.set(AttributeFlag::exclude_kernel_chain, attribute.has(AttributeFlag::exclude_kernel));
  // With both this field and a fixed period, the kernel would sample every software event.
  if (attribute.has(AttributeFlag::frequency)) attribute.set({period});
  if (host_arch() != nullptr) {
    attribute.set({user_registers, user_stack});
    attribute.user_register_mask = host_register_mask();
    attribute.user_stack_size = static_cast<uint32_t>(
        std::clamp(ring_bytes / samples_in_a_ring / 8 * 8, 8 * kibibyte, max_copy));
  }
  attribute.wakeup = static_cast<uint32_t>(std::min(ring_bytes / 4, 1024 * kibibyte));
  return {EventRole::samples, event, attribute, ring_bytes};
}

void plan_waits(EventPlan& plan, const KernelAbilities& abilities, size_t ring_bytes) {
  constexpr size_t copy_at_switch = 32 * kibibyte;  // they come far more often than samples
  const Attribute attribute =
      counting_attribute({.config = PERF_COUNT_SW_CONTEXT_SWITCHES}, {1, false}, abilities);
  plan.wait_event = plan.written.size();
  plan.polls_for_waits = !abilities.samples_kernel;
  plan.written.push_back({derived_event_name(attribute), attribute});
  plan.written[0].attribute.set(AttributeFlag::context_switch);
  if (!plan.polls_for_waits) {
    plan.opened.push_back(sampling_event(attribute, *plan.wait_event, ring_bytes, copy_at_switch));
  }
  PlannedEvent switches{EventRole::switches, 0, dummy_attribute(), ring_bytes / 4};
  switches.attribute.set(AttributeFlag::context_switch);
  if (!plan.polls_for_waits) switches.attribute.wakeup = static_cast<uint32_t>(ring_bytes / 16);
  plan.opened.push_back(switches);
}

}  // namespace

Attribute dummy_attribute() {
  Attribute attribute =
      counting_attribute({.config = PERF_COUNT_SW_DUMMY, .user = true}, {1, false}, {});
  ask_for_origins(attribute);
  attribute.wakeup = 1;
  return attribute;
}

EventPlan plan_events(const RecordOptions& options, const KernelAbilities& abilities,
                      size_t ring_bytes, uint64_t recording_id) {
  constexpr size_t largest_copy = 65528;
  EventPlan plan;
  for (const EventChoice& choice : options.events) {
    const Attribute attribute =
        counting_attribute(choice, choice.rate.value_or(options.rate), abilities);
    plan.misses_kernel |= !abilities.samples_kernel && !choice.user;
    plan.opened.push_back(sampling_event(attribute, plan.written.size(), ring_bytes, largest_copy));
    plan.written.push_back({derived_event_name(attribute), attribute});
  }
  if (options.wall) plan_waits(plan, abilities, ring_bytes);
  plan.opened.push_back(
      {EventRole::changes, 0, dummy_attribute(), std::min(ring_bytes / 4, 512 * kibibyte)});
  ask_for_changes(plan.opened.back().attribute, abilities);
  ask_for_changes(plan.written.front().attribute, abilities);

  for (PlannedEvent& event : plan.opened) {
    event.attribute.set(AttributeFlag::enable_on_exec, options.target.held_child.has_value());
    if (abilities.counts_losses) event.attribute.read_format = read_with_losses;
  }
  for (DescribedEvent& event : plan.written) {
    RecordEncoder(plan.written.size()).describe_layout(event.attribute);
    event.attribute.signal_data = recording_id;
  }
  return plan;
}

}  // namespace proflens
