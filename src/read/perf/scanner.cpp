#include "read/perf/scanner.h"

#include <fmt/core.h>

#include <algorithm>

#include "exec/parallel.h"
#include "perf_data/record_stream.h"

namespace proflens {
namespace {

std::vector<TimeRange> absolute_ranges(std::vector<TimeRange> ranges, const PerfHeader& header) {
  for (TimeRange& range : ranges) {
    if (!range.relative) continue;
    auto times = header.feature(Feature::sample_time);
    const uint64_t first = times ? times->u64() : 0;
    const uint64_t last = times ? times->u64() : 0;
    if (last == 0 || last < first || last >= first_made_up_time) {
      throw Error::in_file(header.file,
                           "--time with percentages needs the first and last sample's time in the "
                           "header, which this file lacks; give seconds instead");
    }
    range.place_within(first, last - first);
  }
  return ranges;
}

bool copies_stacks(const PerfEvent& event) { return event.attribute.has(SampleField::user_stack); }

}  // namespace

Scanner::Scanner(Recording& recording, const ReadOptions& read_options, Diagnostics& diagnostics)
    : recording_(recording),
      header_(*recording.header()),
      read_options_(read_options),
      diagnostics_(diagnostics),
      tracker_(header_),
      held_(pool_),
      deferred_(header_, pool_),
      keeps_bodies_(read_options.stacks || read_options.cgroups || read_options.cpus),
      has_filters_(!read_options.time_ranges.empty() || !read_options.only_cpus.empty()),
      time_ranges_(absolute_ranges(read_options.time_ranges, header_)) {
  take_stock_of_events();
}

void Scanner::take_stock_of_events() {
  only_event_ = header_.events.size() == 1 ? &header_.events.front() : nullptr;
  orders_by_time_ = !header_.events.empty() && header_.events.front().layout.trailer_time >= 0;
}

// Deferred chains must be joined with their samples in time order, which takes holding those.
bool Scanner::can_read_changes_first() const {
  const auto defers_chains = [](const PerfEvent& event) {
    return event.attribute.has(AttributeFlag::defer_chain);
  };
  return recording_.sources().size() > 1 && recording_.data_bytes() && orders_by_time_ &&
         std::ranges::none_of(header_.events, defers_chains);
}

void Scanner::read_changes_first(unsigned jobs) {
  const auto& sources = recording_.sources();
  std::vector<std::vector<Pending>> changes(sources.size());
  parallel_for(jobs, sources.size(), [&](size_t index) {
    RecordStream stream(sources[index], header_.order, pool_, diagnostics_);
    stream.overwrite_blocks();
    if (std::ranges::any_of(header_.events, copies_stacks)) stream.map_blocks();
    for (Record record; stream.next(record);) {
      if (ProcessTracker::is_change(record.type)) {
        changes[index].push_back({record, std::string(record.body)});
      }
    }
  });
  for (size_t index = 0; index < sources.size(); ++index) {
    source_name_ = sources[index].name;
    for (Pending& change : changes[index]) {
      change.record.body = change.body;
      const RecordOrder moment = moment_of(change.record);
      pending_[moment] = std::move(change);
    }
  }
  release_until(UINT64_MAX, {});  // there is no sample yet
  has_all_changes_ = true;
}

void Scanner::run(unsigned jobs, const Consumer& consume) {
  if (can_read_changes_first()) read_changes_first(jobs);
  Progress progress("reading " + header_.file, Progress::Unit::bytes, recording_.data_bytes());
  const bool rounds_cover_all = recording_.sources().size() == 1;
  for (const RecordSource& source : recording_.sources()) {
    source_name_ = source.name;
    RecordStream stream(source, header_.order, pool_, diagnostics_, &progress);
    stream.keep_tracing_data_in(header_.tracing_data);
    if (!keeps_bodies_) stream.overwrite_blocks();
    if (std::ranges::any_of(header_.events, copies_stacks)) stream.map_blocks();
    for (Record record; stream.next(record);) {
      if (record.type == RecordType::sample) {
        do scan_sample(record, stream.block());
        while (stream.next_sample(record));
        if (has_all_changes_) release_held(UINT64_MAX, consume);
        continue;
      }
      scan_other(record);
      if (record.type == RecordType::finished_round && rounds_cover_all) {
        release_until(std::exchange(newest_at_last_round_, newest_time_), consume);
      }
    }
    close_batch();
    header_.is_cut_short |= stream.is_cut_short();
  }
  if (header_.events.empty()) throw Error::in_file(header_.file, "the file names no events");
  release_until(UINT64_MAX, consume);
  deferred_.give_up_waiting();
  release_until(UINT64_MAX, consume);
  if (sample_records_ > 0) header_.record_counts[RecordType::sample] = sample_records_;
  warn_of_losses();
}

[[gnu::always_inline]] inline void Scanner::scan_sample(const Record& record,
                                                        const std::shared_ptr<Block>& block) {
  ++sample_records_;
  PerfEvent* event = only_event_ != nullptr ? only_event_ : event_of(record);
  if (event == nullptr) {
    ++strays_;
    return;
  }
  if (record.body.size() < event->layout.fixed_bytes) [[unlikely]] {
    throw Error::at_offset(source_name_, record.file_offset, "a sample is shorter than its fields");
  }
  if (event->attribute.has(SampleField::read)) [[unlikely]] {
    add_counter_samples(record, block, *event);
    return;
  }
  add_sample(
      record, block, *event, *event,
      fixed_field(record.body, event->layout.period, header_.order, event->attribute.period));
}

// The record gives each counter that it lists a sample, which weighs what the counter has gained.
void Scanner::add_counter_samples(const Record& record, const std::shared_ptr<Block>& block,
                                  const PerfEvent& source) {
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
    if (event == nullptr) ++strays_;
    if (event != nullptr && gain != 0) add_sample(record, block, source, *event, gain);
  }
}

[[gnu::always_inline]] inline void Scanner::add_sample(const Record& record,
                                                       const std::shared_ptr<Block>& block,
                                                       const PerfEvent& source, PerfEvent& event,
                                                       uint64_t period) {
  // By now a pipe has told the event's name.
  if (event.sample_records++ == 0 && event.name.starts_with("offcpu-time")) event.is_off_cpu = true;
  std::vector<Sample>& samples = open_batch_.samples;
  if (keeps_bodies_ ? block != open_batch_.block : samples.size() == samples.capacity())
      [[unlikely]] {
    open_batch(record, block);
  }
  const SampleLayout& layout = source.layout;
  const std::string_view body = record.body;
  const std::endian order = header_.order;
  const auto time = fixed_field(body, layout.time, order, uint64_t{0});
  // The memory was last read by another core.
  if (samples.capacity() - samples.size() > 4) {
    __builtin_prefetch(&(samples.data() + samples.size() + 4)->ip, 1);
    __builtin_prefetch(&(samples.data() + samples.size() + 4)->state, 1);
  }
  Sample& sample = samples.emplace_back(
      next_moment(time), time, fixed_field(body, layout.ip, order, uint64_t{0}), period, &source,
      event.id, fixed_field(body, layout.tid, order, -1),
      fixed_field(body, layout.tid < 0 ? -1 : layout.tid + 4, order, -1),
      static_cast<uint32_t>(body.data() - block->bytes), static_cast<uint32_t>(body.size()),
      record.mode(), TaskState{});
  if (source.is_off_cpu && !complete_off_cpu_sample(record, sample)) [[unlikely]] {
    samples.pop_back();
    return;
  }
  if (sample.time != 0) {
    first_sample_time_ = std::min(first_sample_time_, sample.time);
    last_sample_time_ = std::max(last_sample_time_, sample.time);
  }
  if ((has_filters_ || switches_ != nullptr || source.attribute.has(AttributeFlag::defer_chain)) &&
      !stays_in_batch(record, sample)) [[unlikely]] {
    samples.pop_back();
    return;
  }
  open_batch_.newest_time = std::max(open_batch_.newest_time, sample.moment.time);
  const size_t rest = body.size() - layout.fixed_bytes;
  const bool is_plainly_whole = layout.ends_with_chain && rest >= 8 &&
                                load<uint64_t>(&body[layout.fixed_bytes], order) < rest / 8;
  if (sample.period > INT64_MAX || (!keeps_bodies_ && !is_plainly_whole))
    check_sample(record, sample);
}

// False if it is to be dropped.
bool Scanner::complete_off_cpu_sample(const Record& record, Sample& sample) {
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
  sample.time = last_sample_time_;
  if (time_ranges_.empty()) return true;
  ++timeless_waits_;
  return false;
}

void Scanner::open_batch(const Record& record, const std::shared_ptr<Block>& block) {
  constexpr size_t samples_without_bodies = 1024;
  const size_t likely_count = open_batch_.samples.size() * 5 / 4;
  close_batch();
  if (keeps_bodies_) {
    const bool exact =
        block->file_offset + (record.body.data() - block->bytes) == record.file_offset;
    open_batch_ = {.block = block,
                   .file = source_name_,
                   .file_offset = exact ? block->file_offset : record.file_offset,
                   .offsets_are_exact = exact};
  }
  open_batch_.samples.reserve(keeps_bodies_ ? likely_count : samples_without_bodies);
}

bool Scanner::stays_in_batch(const Record& record, const Sample& sample) {
  if (switches_ != nullptr) switches_->add_sample(record, sample);
  if (!passes_filters(sample, record.body)) return false;
  if (!keeps_bodies_ || !sample.source->attribute.has(AttributeFlag::defer_chain) ||
      !DeferredChains::is_deferred(sample, header_.cursor(record))) {
    return true;
  }
  check_sample(record, sample);
  pending_[sample.moment] = {record, std::string(record.body), sample};
  return false;
}

void Scanner::check_sample(const Record& record, const Sample& sample) const {
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  if (sample.period > INT64_MAX) throw body.error("a sample's period is more than 63 bits");
  body.skip(sample.source->layout.fixed_bytes);
  read_sample_tail(sample.source->attribute, body);
}

bool Scanner::passes_filters(const Sample& sample, std::string_view body) {
  const uint64_t time = sample.time;
  if (!time_ranges_.empty()) {
    if (sample.source->layout.time < 0) {
      throw Error::in_file(header_.file, "--time needs times in the samples (perf record -T)");
    }
    const auto holds = [&](const TimeRange& r) { return r.first <= time && time <= r.last; };
    if (std::ranges::none_of(time_ranges_, holds)) return false;
  }
  if (read_options_.only_cpus.empty()) return true;
  if (sample.source->layout.cpu < 0) {
    throw Error::in_file(header_.file,
                         "--cpu needs CPUs in the samples (perf record --sample-cpu)");
  }
  const int32_t cpu = fixed_field(body, sample.source->layout.cpu, header_.order, -1);
  return std::ranges::find(read_options_.only_cpus, cpu) != read_options_.only_cpus.end();
}

void Scanner::scan_other(const Record& record) {
  constexpr int dropped_on_purpose = 15;
  ++header_.record_counts[record.type];
  if (header_.absorb(record)) return take_stock_of_events();  // a pipe announces them at any time
  if (record.type >= RecordType::attribute || record_type_name(record.type).empty()) return;

  const RecordOrder moment = moment_of(record);
  if (const PerfEvent* event = switches_ != nullptr ? event_of(record) : nullptr) {
    switches_->add_record(record, event->layout, moment);
  }
  Cursor body = header_.cursor(record);
  if (ProcessTracker::is_change(record.type) || record.type == RecordType::deferred_chain) {
    if (has_all_changes_) return;
    if (moment.time != 0 && moment.time < released_until_) ++late_changes_;
    pending_[moment] = {record, std::string(record.body)};
  } else if (record.type == RecordType::lost) {
    body.skip(8);  // the counter's id
    lost_records_ += body.u64();
  } else if (record.type == RecordType::lost_samples && !record.misc_bit(dropped_on_purpose)) {
    const uint64_t count = body.u64();
    lost_samples_ += count;
    if (PerfEvent* event = event_of(record)) event->lost_samples += count;
  }
}

PerfEvent* Scanner::event_with_counter(uint64_t id) {
  if (id == 0) return &header_.events.front();  // a record that perf made up
  if (id != last_counter_.first) {
    const auto found = header_.event_of_counter.find(id);
    if (found == header_.event_of_counter.end()) return nullptr;
    last_counter_ = {id, &header_.events[index_of(found->second)]};
  }
  return last_counter_.second;
}

// Events may differ in layout, but all keep their id where the first one does.
PerfEvent* Scanner::event_of(const Record& record) {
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

RecordOrder Scanner::moment_of(const Record& record) {
  const PerfEvent* event = event_of(record);
  const int distance = (event != nullptr ? *event : header_.events.front()).layout.trailer_time;
  if (distance < 0) return next_moment(0);
  Cursor body(record.body, header_.order, source_name_, record.file_offset);
  body.seek(record.body.size() - distance);
  return next_moment(body.u64());
}

inline RecordOrder Scanner::next_moment(uint64_t time) {
  // Times are of no use for ordering unless the records that change state have them too.
  if (time == UINT64_MAX || !orders_by_time_) time = 0;
  newest_time_ = std::max(newest_time_, time);
  return {time, ++sequence_};
}

void Scanner::close_batch() {
  if (!open_batch_.samples.empty()) held_.push(std::exchange(open_batch_, {}));
}

void Scanner::release_until(uint64_t time, const Consumer& consume) {
  released_until_ = time;
  while (!pending_.empty() && pending_.begin()->first.time <= time) {
    auto entry = pending_.extract(pending_.begin());
    auto& [record, body, sample] = entry.mapped();
    record.body = body;
    if (sample) {
      deferred_.add_sample(*sample, body);
    } else if (record.type == RecordType::deferred_chain) {
      deferred_.add_user_chain(header_.cursor(record));
    } else {
      tracker_.apply(record, entry.key());
    }
  }
  for (SampleBatch& batch : deferred_.take_batches()) release(std::move(batch), consume);
  release_held(time, consume);
}

void Scanner::release_held(uint64_t time, const Consumer& consume) {
  while (auto batch = held_.pop_until(time)) release(std::move(*batch), consume);
}

void Scanner::release(SampleBatch batch, const Consumer& consume) {
  const Sample* model = nullptr;
  Interval holds;
  for (Sample& sample : batch.samples) {
    if (model != nullptr && model->tid == sample.tid && holds.contains(sample.moment)) {
      sample.state = model->state;
      continue;
    }
    holds = {};
    sample.state = tracker_.state_at(sample.pid, sample.tid, sample.moment, holds);
    model = &sample;
  }
  consume(std::move(batch));
}

void Scanner::warn_of_losses() {
  const auto warn = [&](uint64_t count, std::string_view what) {
    if (count > 0) diagnostics_.warn(fmt::format("{}: {} {}", header_.file, count, what));
  };
  uint64_t unknown_records = 0;
  RecordType unknown_type{};
  for (const auto& [type, count] : header_.record_counts) {
    if (!record_type_name(type).empty()) continue;
    unknown_records += count;
    unknown_type = type;
  }
  warn(unknown_records,
       fmt::format("records of unknown types, such as {}, were skipped", index_of(unknown_type)));
  warn(timeless_waits_, "off-CPU samples are sums over the whole run, which --time leaves out");
  warn(strays_, "samples belong to no event of the file and were skipped");
  warn(late_changes_, "records came out of order, so some samples may lack names");
  warn(lost_records_, "records were lost while recording; try a larger perf record -m");
  warn(lost_samples_, "samples were lost while recording");
}

void Scanner::describe(ProfileMetadata& metadata) const {
  // Newer versions of perf state the same losses in both kinds of record.
  metadata.lost_samples = std::max(lost_samples_, lost_records_);
  metadata.lost_in_buffers = metadata.lost_samples - lost_samples_;
  metadata.is_cut_short = header_.is_cut_short;
  metadata.has_times = last_sample_time_ != 0;
  if (!metadata.has_times) return;
  metadata.first_time = first_sample_time_;
  metadata.duration_ns = last_sample_time_ - first_sample_time_;
}

}  // namespace proflens
