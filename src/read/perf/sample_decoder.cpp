#include "read/perf/sample_decoder.h"

#include <algorithm>

#include "base/option.h"
#include "read/perf/deferred_chains.h"

namespace proflens {
namespace {

bool is_named_off_cpu(const PerfEvent& event) { return event.name.starts_with("offcpu-time"); }

}  // namespace

void RecordTotals::add(const RecordTotals& other) {
  records += other.records;
  of_event.resize(std::max(of_event.size(), other.of_event.size()));
  for (size_t event = 0; event < other.of_event.size(); ++event) {
    of_event[event] += other.of_event[event];
  }
  first_time = std::min(first_time, other.first_time);
  last_time = std::max(last_time, other.last_time);
  strays += other.strays;
  timeless_waits += other.timeless_waits;
}

bool SampleDecoder::needs_one_decoder(const PerfHeader& header) {
  return std::ranges::any_of(header.events, [](const PerfEvent& event) {
    return event.attribute.has(SampleField::read) ||
           event.attribute.has(AttributeFlag::defer_chain) || is_named_off_cpu(event);
  });
}

SampleBatch SampleDecoder::decode(const RecordChunk& chunk,
                                  const std::function<void(const Record&)>& on_other) {
  looks_closer_ = !options_.time_ranges.empty() || !options_.only_cpus.empty() || on_any_sample;
  batch_ = {.block = chunk.block, .file = source_name_};
  batch_.samples.reserve(chunk.samples.size());
  const std::span records(chunk.samples);
  if (!records.empty()) {
    const Block& block = *chunk.block;
    batch_.offsets_are_exact =
        block.file_offset + (records[0].body.data() - block.bytes) == records[0].file_offset;
    batch_.file_offset = batch_.offsets_are_exact ? block.file_offset : records[0].file_offset;
  }
  size_t added = 0;
  for (const auto& [other, samples_before] : chunk.others) {
    add_records(records.subspan(added, samples_before - added));
    added = samples_before;
    on_other(other.get());
  }
  add_records(records.subspan(added));
  if (!options_.keeps_bodies) batch_.block.reset();
  batch_.close();
  return std::move(batch_);
}

void SampleDecoder::add_records(std::span<const Record> records) {
  constexpr ptrdiff_t look_ahead = 8;
  orders_by_time_ = orders_by_time();
  totals.of_event.resize(header_.events.size());
  totals.records += records.size();
  PerfEvent* const only_event = header_.events.size() == 1 ? &header_.events.front() : nullptr;
  for (const Record& record : records) {
    // A decompressed block was written by another core.
    if (&records.back() - &record >= look_ahead)
      __builtin_prefetch((&record)[look_ahead].body.data());
    PerfEvent* event = only_event != nullptr ? only_event : event_of(record);
    if (event == nullptr) {
      ++totals.strays;
    } else if (record.body.size() < event->layout.fixed_bytes) [[unlikely]] {
      throw Error::at_offset(source_name_, record.file_offset,
                             "a sample is shorter than its fields");
    } else if (event->attribute.has(SampleField::read)) [[unlikely]] {
      add_counter_samples(record, *event);
    } else {
      add_sample(
          record, *event, *event,
          fixed_field(record.body, event->layout.period, header_.order, event->attribute.period));
    }
  }
}

// The record gives each counter that it lists a sample, which weighs what the counter has gained.
void SampleDecoder::add_counter_samples(const Record& record, const PerfEvent& source) {
  const SampleLayout& layout = source.layout;
  Cursor body = header_.cursor(record);
  body.skip(layout.fixed_bytes);
  counters_read_.clear();
  read_counter_values(source.attribute, body, &counters_read_);
  const bool is_per_thread = source.attribute.has(AttributeFlag::inherit) && layout.tid >= 0;
  const uint64_t thread =
      is_per_thread ? load<uint32_t>(&record.body[layout.tid + 4], header_.order) : 0;
  for (const auto [id, value] : counters_read_) {
    PerfEvent* event = event_with_counter(id);
    const uint64_t gain = value - std::exchange(counter_values_[{id, thread}], value);
    if (event == nullptr) ++totals.strays;
    if (event != nullptr && gain != 0) add_sample(record, source, *event, gain);
  }
}

[[gnu::always_inline]] inline void SampleDecoder::add_sample(const Record& record,
                                                             const PerfEvent& source,
                                                             PerfEvent& event, uint64_t period) {
  // By now a pipe has told the event's name.
  if (totals.of_event[index_of(event.id)]++ == 0 && is_named_off_cpu(event))
    event.is_off_cpu = true;
  const SampleLayout& layout = source.layout;
  const std::string_view body = record.body;
  const std::endian order = header_.order;
  const auto time = fixed_field(body, layout.time, order, uint64_t{0});
  Sample sample{.moment = next_moment(time),
                .time = time,
                .ip = fixed_field(body, layout.ip, order, uint64_t{0}),
                .period = period,
                .source = &source,
                .event = event.id,
                .pid = fixed_field(body, layout.tid, order, -1),
                .tid = fixed_field(body, layout.tid < 0 ? -1 : layout.tid + 4, order, -1),
                .body_offset = static_cast<uint32_t>(body.data() - batch_.block->bytes),
                .body_size = static_cast<uint32_t>(body.size()),
                .mode = record.mode(),
                .misc = record.misc};
  if (source.is_off_cpu && !complete_off_cpu_sample(record, sample)) [[unlikely]]
    return;
  if (sample.time != 0) {
    totals.first_time = std::min(totals.first_time, sample.time);
    totals.last_time = std::max(totals.last_time, sample.time);
  }
  if ((looks_closer_ || source.attribute.has(AttributeFlag::defer_chain)) &&
      !stays_in_batch(record, sample)) [[unlikely]] {
    return;
  }
  batch_.samples.push_back(sample);
  const size_t rest = body.size() - layout.fixed_bytes;
  const bool is_plainly_whole = layout.ends_with_chain && rest >= 8 &&
                                load<uint64_t>(&body[layout.fixed_bytes], order) < rest / 8;
  if (sample.period > INT64_MAX || (!options_.keeps_bodies && !is_plainly_whole))
    check_sample(record, sample);
}

// False if it is to be dropped.
bool SampleDecoder::complete_off_cpu_sample(const Record& record, Sample& sample) {
  if (sample.source->has_off_cpu_payload()) {
    Cursor body = header_.cursor(record);
    body.skip(sample.source->layout.fixed_bytes);
    const std::string_view raw = read_sample_tail(sample.source->attribute, body).raw;
    const OffCpuPayload payload({raw, header_.order, source_name_, record.file_offset});
    sample.pid = payload.pid;
    sample.tid = payload.tid;
    sample.period = payload.nanoseconds;
    sample.ip = payload.chain.size() < 16 ? 0 : load<uint64_t>(&payload.chain[8], header_.order);
    sample.mode = CpuMode::user;
  }
  if (sample.time < first_made_up_time) return true;
  sample.time = totals.last_time;
  if (options_.time_ranges.empty()) return true;
  ++totals.timeless_waits;
  return false;
}

bool SampleDecoder::stays_in_batch(const Record& record, const Sample& sample) {
  if (on_any_sample) on_any_sample(record, sample);
  if (!passes_filters(sample, record.body)) return false;
  if (!options_.keeps_bodies || !sample.source->attribute.has(AttributeFlag::defer_chain) ||
      !DeferredChains::is_deferred(sample, header_.cursor(record))) {
    return true;
  }
  check_sample(record, sample);
  on_deferred(record, sample);
  return false;
}

void SampleDecoder::check_sample(const Record& record, const Sample& sample) const {
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  if (sample.period > INT64_MAX) throw body.error("a sample's period is more than 63 bits");
  body.skip(sample.source->layout.fixed_bytes);
  read_sample_tail(sample.source->attribute, body);
}

bool SampleDecoder::passes_filters(const Sample& sample, std::string_view body) const {
  const uint64_t time = sample.time;
  if (!options_.time_ranges.empty()) {
    if (sample.source->layout.time < 0) {
      throw Error::in_file(
          header_.file,
          fmt::format("{} needs times in the samples (perf record -T)", Option::time));
    }
    const auto holds = [&](const TimeRange& range) { return range.contains(time); };
    if (std::ranges::none_of(options_.time_ranges, holds)) return false;
  }
  if (options_.only_cpus.empty()) return true;
  if (sample.source->layout.cpu < 0) {
    throw Error::in_file(
        header_.file,
        fmt::format("{} needs CPUs in the samples (perf record --sample-cpu)", Option::cpu));
  }
  const int32_t cpu = fixed_field(body, sample.source->layout.cpu, header_.order, -1);
  return std::ranges::find(options_.only_cpus, cpu) != options_.only_cpus.end();
}

PerfEvent* SampleDecoder::event_with_counter(uint64_t id) {
  if (id == 0) return &header_.events.front();  // a record that perf made up
  if (id != last_counter_.first) {
    const auto found = header_.event_of_counter.find(id);
    if (found == header_.event_of_counter.end()) return nullptr;
    last_counter_ = {id, &header_.events[index_of(found->second)]};
  }
  return last_counter_.second;
}

// Events may differ in layout, but all keep their id where the first one does.
PerfEvent* SampleDecoder::event_of(const Record& record) {
  if (header_.events.empty()) [[unlikely]] {
    throw Error::at_offset(source_name_, record.file_offset, "a record comes before any event");
  }
  PerfEvent& first = header_.events.front();
  const bool is_sample = record.type == RecordType::sample;
  if (&first == &header_.events.back() ||
      (is_sample ? first.layout.id : first.layout.trailer_id) < 0) {
    return &first;
  }
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  body.seek(is_sample ? first.layout.id : record.body.size() - first.layout.trailer_id);
  return event_with_counter(body.u64());
}

RecordOrder SampleDecoder::moment_of(const Record& record) {
  const PerfEvent* event = event_of(record);
  orders_by_time_ = orders_by_time();
  const int distance = (event != nullptr ? *event : header_.events.front()).layout.trailer_time;
  if (distance < 0) return next_moment(0);
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  body.seek(record.body.size() - distance);
  return next_moment(body.u64());
}

inline RecordOrder SampleDecoder::next_moment(uint64_t time) {
  if (time == UINT64_MAX || !orders_by_time_) time = 0;
  position.newest_time = std::max(position.newest_time, time);
  return {time, ++position.sequence};
}

}  // namespace proflens
