#include "record/round_builder.h"

namespace proflens {

RoundBuilder::RoundBuilder(size_t event_count, const ProcessTable::Setup& setup,
                           DeepStacks::Memory memory, Diagnostics& diagnostics)
    : files_(setup.files),
      processes_(setup),
      deep_stacks_(std::move(memory)),
      chains_(files_, deep_stacks_, diagnostics),
      encoder_(event_count),
      kernel_maps_(event_count) {}

void RoundBuilder::foresee(const KernelRecord& record) {
  if (!record.state || !record.state->registers) return;
  deep_stacks_.note_depth(record.origin.tid, record.origin.time,
                          (*record.state->registers)[host_arch()->stack_pointer]);
}

bool RoundBuilder::add(KernelRecord& record, std::optional<uint64_t> now) {
  using enum RecordType;
  if (record.type == sample) return add_sample(record, now);
  if (record.type == lost) add_loss(record);
  if (record.type == throttle) add_throttling(record);
  if (record.type == exit) deep_stacks_.forget(record.origin.tid);
  if (record.type == mmap2 && record.as_record().mode() == CpuMode::kernel) {
    kernel_maps_.add(record.type, record.misc, record.body, record.origin);
  }
  if (record.type == mmap2 || record.type == comm || record.type == fork || record.type == exit ||
      record.is_switch()) {
    processes_.apply(record);
    encoder_.add(record.type, record.misc, record.body, record.origin);
  }
  return true;
}

bool RoundBuilder::add_sample(KernelRecord& record, std::optional<uint64_t> now) {
  SampledState& state = *record.state;
  auto user = chains_.find(record.origin, state, processes_.find(record.origin.pid), now);
  if (!user) return false;
  state.kernel_chain.resize(
      std::min(state.kernel_chain.size(), RecordEncoder::max_chain_frames / 2));
  const size_t room = RecordEncoder::max_chain_frames - state.kernel_chain.size();
  if (user->addresses.size() > room) user = {user->addresses.first(room), StackEnd::copy_too_small};
  if (!state.kernel_chain.empty()) files_.sampled_kernel();

  const size_t end = user->addresses.empty() ? 0 : index_of(user->end);
  encoder_.add({.event = record.event,
                .misc = static_cast<uint16_t>(record.misc | end << stack_end_shift),
                .origin = record.origin,
                .ip = state.ip,
                .period = state.period,
                .kernel_chain = state.kernel_chain,
                .user_chain = user->addresses});
  ++totals_.samples;
  if (!user->addresses.empty()) ++totals_.stacks_by_end.at(end);
  first_time_ = std::min(first_time_, record.origin.time);
  last_time_ = std::max(last_time_, record.origin.time);
  return true;
}

void RoundBuilder::add_loss(const KernelRecord& record) {
  const uint64_t count = lost_count_in(record);
  std::string body;
  if (record.role == EventRole::samples) {
    totals_.lost_samples += count;
    append_numbers(body, count);
    encoder_.add(RecordType::lost_samples, 0, body, record.origin, record.event);
  } else {
    (record.role == EventRole::switches ? totals_.lost_switches : totals_.lost_changes) += count;
    append_numbers(body, counter_id_of(0), count);
    encoder_.add(RecordType::lost, 0, body, record.origin);
  }
}

void RoundBuilder::add_throttling(const KernelRecord& record) {
  ++totals_.throttlings;
  std::string body;
  append_numbers(body, record.origin.time, counter_id_of(record.event),
                 counter_id_of(record.event));
  encoder_.add(record.type, 0, body, record.origin, record.event);
}

Round RoundBuilder::take_round() { return {encoder_.take(), first_time_, last_time_}; }

std::string RoundBuilder::restate() const {
  RecordEncoder encoder = kernel_maps_;
  for (const KernelRecord& record : processes_.restate()) {
    encoder.add(record.type, record.misc, record.body, record.origin);
  }
  return encoder.take();
}

}  // namespace proflens
