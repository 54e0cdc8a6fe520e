#include "read/perf/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/option.h"
#include "exec/parallel.h"
#include "perf_data/file_chunks.h"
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
                           fmt::format("{} with percentages needs the first and last sample's time "
                                       "in the header, which this file lacks; give seconds instead",
                                       Option::time));
    }
    range.place_within(first, last - first);
  }
  return ranges;
}

bool needs_bodies(const ReadOptions& options, const PerfHeader& header) {
  const auto is_tracepoint = [](const PerfEvent& event) { return event.attribute.is_tracepoint(); };
  const bool may_have_fields = header.is_pipe || std::ranges::any_of(header.events, is_tracepoint);
  return options.stacks || options.cgroups || options.cpus || options.memory ||
         options.branches != BranchUse::none ||
         (may_have_fields && (options.labels || options.trace_text));
}

bool copies_stacks(const PerfHeader& header) {
  return std::ranges::any_of(header.events, [](const PerfEvent& event) {
    return event.attribute.has(SampleField::user_stack);
  });
}

}  // namespace

// A chunk that was split and decoded on a guess, before its turn.
struct Scanner::DecodedChunk {
  FileChunk records;
  SampleBatch batch;
  RecordTotals totals;
  std::vector<SampleDecoder::Position> positions;  // before each other record, and at the end
  bool is_usable = false;
};

Scanner::Scanner(Recording& recording, const ReadOptions& read_options, Diagnostics& diagnostics,
                 unsigned jobs)
    : recording_(recording),
      header_(*recording.header()),
      diagnostics_(diagnostics),
      jobs_(jobs),
      decoder_options_{.keeps_bodies = needs_bodies(read_options, header_),
                       .time_ranges = absolute_ranges(read_options.time_ranges, header_),
                       .only_cpus = read_options.only_cpus},
      decoder_(header_, decoder_options_),
      tracker_(header_),
      held_(pool_),
      deferred_(header_, pool_),
      listed_(header_, read_options.listed_records),
      pipeline_(jobs) {
  decoder_.on_deferred = [this](const Record& record, const Sample& sample) {
    pending_.emplace(sample.moment, Pending{CopiedRecord(record), sample});
  };
}

void Scanner::log_switches_to(SwitchLog& log) {
  switches_ = &log;
  decoder_.on_any_sample = std::bind_front(&SwitchLog::add_sample, &log);
}

void Scanner::run(Consumer consume) {
  consume_ = std::move(consume);
  try {
    scan_sources();
  } catch (...) {
    pipeline_.drain();  // an error in an earlier sample comes first, as it would with one thread
    throw;
  }
  pipeline_.drain();
  const RecordTotals& totals = decoder_.totals;
  if (totals.records > 0) header_.record_counts[RecordType::sample] = totals.records;
  for (size_t event = 0; event < totals.of_event.size(); ++event) {
    header_.events[event].sample_records = totals.of_event[event];
  }
  warn_of_losses();
}

void Scanner::scan_sources() {
  const bool has_compressed_files = can_read_changes_first() && read_changes_first();
  Progress progress("reading " + header_.file, Progress::Unit::bytes, recording_.data_bytes());
  if (has_compressed_files) {
    inflate_all_at_once(progress);
  } else {
    for (const RecordSource& source : recording_.sources()) scan_source(source, progress);
  }
  if (header_.events.empty()) throw Error::in_file(header_.file, "the file names no events");
  apply_changes_until(UINT64_MAX);
  deferred_.give_up_waiting();
  apply_changes_until(UINT64_MAX);
  while (auto batch = held_.pop_until(UINT64_MAX)) {
    release(std::move(*batch));
    if (!held_.empty()) pass_checkpoint();
  }
}

// Deferred chains must be joined with their samples in time order, which takes holding those.
bool Scanner::can_read_changes_first() const {
  const auto defers_chains = [](const PerfEvent& event) {
    return event.attribute.has(AttributeFlag::defer_chain);
  };
  return recording_.sources().size() > 1 && recording_.data_bytes() && decoder_.orders_by_time() &&
         std::ranges::none_of(header_.events, defers_chains);
}

// Returns whether any of the files is compressed.
bool Scanner::read_changes_first() {
  const auto& sources = recording_.sources();
  std::vector<std::vector<CopiedRecord>> changes(sources.size());
  std::atomic<bool> has_compressed = false;
  parallel_for(jobs_, sources.size(), [&](size_t index) {
    RecordStream stream(sources[index], header_.order, pool_, diagnostics_);
    if (copies_stacks(header_)) stream.map_blocks();
    for (Record record; stream.next(record);) {
      if (ProcessTracker::is_change(record.type)) changes[index].emplace_back(record);
    }
    if (stream.is_compressed()) has_compressed = true;
  });
  for (size_t index = 0; index < sources.size(); ++index) {
    decoder_.enter_source(sources[index].name);
    for (CopiedRecord& change : changes[index]) {
      const RecordOrder moment = decoder_.moment_of(change.get());
      pending_.emplace(moment, Pending{std::move(change)});
    }
  }
  release_until(UINT64_MAX);
  has_all_changes_ = true;
  return has_compressed;
}

// In turns, in each of which every file gives a few chunks.
void Scanner::inflate_all_at_once(Progress& progress) {
  constexpr size_t chunks_per_turn = 4;
  struct OpenSource {
    const RecordSource* source;
    std::unique_ptr<RecordStream> stream;
    std::vector<RecordChunk> chunks;
  };
  std::vector<OpenSource> open;
  for (const RecordSource& source : recording_.sources()) {
    open.push_back(
        {&source, std::make_unique<RecordStream>(source, header_.order, pool_, diagnostics_)});
    open.back().stream->trim_stacks(header_);
  }
  while (!open.empty()) {
    parallel_for(jobs_, open.size(), [&](size_t index) {
      auto& [source, stream, chunks] = open[index];
      chunks.clear();
      while (chunks.size() < chunks_per_turn) {
        RecordChunk chunk;
        if (!stream->next(chunk)) break;
        chunks.push_back(std::move(chunk));
      }
    });
    for (const auto& [source, stream, chunks] : open) {
      decoder_.enter_source(source->name);
      for (const RecordChunk& chunk : chunks) scan_chunk(chunk);
      if (!chunks.empty()) continue;
      header_.is_cut_short |= stream->is_cut_short();
      progress.advance(source->end - source->offset);
    }
    std::erase_if(open, [](const OpenSource& source) { return source.chunks.empty(); });
  }
}

void Scanner::scan_source(const RecordSource& whole, Progress& progress) {
  decoder_.enter_source(whole.name);
  RecordSource rest = whole;
  if (whole.file != nullptr && switches_ == nullptr && !SampleDecoder::needs_one_decoder(header_)) {
    rest.offset = scan_in_parallel(whole, progress);
  }
  if (rest.offset < rest.end) scan_as_stream(rest, progress);
}

// Returns the offset of the first record that it leaves to a stream.
uint64_t Scanner::scan_in_parallel(const RecordSource& source, Progress& progress) {
  const FileChunks chunks(source, header_.order, pool_, copies_stacks(header_));
  // Numbering by offset keeps the file's order, without knowing how many records came before.
  const auto sequence_at = [&, first = decoder_.position.sequence](uint64_t offset) {
    return first + ((offset - source.offset) / record_header_bytes);
  };
  std::vector<DecodedChunk> ahead(pipeline_.slots());
  uint64_t offset = source.offset;

  const auto exists = [&](size_t range) { return chunks.start_of_range(range) < source.end; };
  const auto guess = [&](size_t range) {
    DecodedChunk& chunk = ahead[range % ahead.size()];
    chunks.guess(range, chunk.records);
    decode_ahead(chunk, source.name, sequence_at(chunk.records.begin));
  };
  const auto take = [&](size_t range) {
    DecodedChunk& guessed = ahead[range % ahead.size()];
    for (const uint64_t end = chunks.start_of_range(range + 1); offset < end;) {
      const uint64_t begin = offset;
      if (guessed.is_usable && guessed.records.begin == begin) {
        take_decoded(guessed);
        offset = guessed.records.end;
      } else {
        const bool may_meet_guess = guessed.is_usable && guessed.records.begin > begin;
        FileChunk chunk;
        chunks.split(begin, may_meet_guess ? guessed.records.begin : end, chunk);
        if (chunk.end == begin) return false;
        decoder_.position.sequence = sequence_at(begin);
        scan_chunk(chunk);
        offset = chunk.end;
      }
      progress.advance(offset - begin);
    }
    return true;
  };
  pipeline_.run({.start = exists, .work = guess, .finish = take});
  return offset;
}

// Runs on any thread.
void Scanner::decode_ahead(DecodedChunk& chunk, std::string_view source_name, uint64_t sequence) {
  SampleDecoder decoder(header_, decoder_options_);
  decoder.enter_source(source_name);
  decoder.position.sequence = sequence;
  chunk.positions.clear();
  try {
    chunk.batch = decoder.decode(chunk.records, [&](const Record&) {
      chunk.positions.push_back(decoder.position);
      ++decoder.position.sequence;
    });
    chunk.is_usable = chunk.records.end > chunk.records.begin;
  } catch (const Error&) {
    chunk.is_usable = false;  // if the guess was right, the error comes again in its turn
  }
  chunk.positions.push_back(decoder.position);
  chunk.totals = std::move(decoder.totals);
  chunk.records.block.reset();
}

void Scanner::take_decoded(DecodedChunk& chunk) {
  const auto move_to = [this](SampleDecoder::Position position) {
    position.newest_time = std::max(position.newest_time, decoder_.position.newest_time);
    decoder_.position = position;
  };
  for (size_t index = 0; index < chunk.records.others.size(); ++index) {
    move_to(chunk.positions[index]);
    scan_other(chunk.records.others[index].record.get());
  }
  move_to(chunk.positions.back());
  decoder_.totals.add(chunk.totals);
  hold(std::move(chunk.batch));
}

void Scanner::scan_as_stream(const RecordSource& source, Progress& progress) {
  RecordStream stream(source, header_.order, pool_, diagnostics_, &progress);
  if (copies_stacks(header_)) stream.map_blocks();
  // Only inflating is worth another thread, which on an idle pipe would also hold up any error.
  for (RecordChunk chunk; !stream.is_compressed() && stream.next(chunk);) scan_chunk(chunk);
  if (stream.is_compressed()) {
    stream.trim_stacks(header_);
    std::vector<RecordChunk> ahead(pipeline_.slots());
    const auto inflate = [&](size_t index) { return stream.next(ahead[index % ahead.size()]); };
    const auto take = [&](size_t index) {
      scan_chunk(ahead[index % ahead.size()]);
      ahead[index % ahead.size()].clear();
      return true;
    };
    pipeline_.run({.start = inflate, .finish = take});
  }
  header_.is_cut_short |= stream.is_cut_short();
}

void Scanner::scan_chunk(const RecordChunk& chunk) {
  if (header_.tracing_data.size() < max_tracing_bytes) header_.tracing_data += chunk.tracing_data;
  hold(decoder_.decode(chunk, [this](const Record& record) { scan_other(record); }));
}

void Scanner::scan_other(const Record& record) {
  constexpr int dropped_on_purpose = 15;
  ++header_.record_counts[record.type];
  if (record.type == RecordType::finished_round && recording_.sources().size() == 1) {
    release_until(std::exchange(newest_at_last_round_, decoder_.position.newest_time));
  }
  header_.absorb(record);
  if (record.type == RecordType::finished_round && listed_.wants(record.type))
    listed_.add(record, nullptr, {decoder_.position.newest_time + 1, decoder_.position.sequence});
  if (record.type == RecordType::tracing_data && header_.tracing_offset == 0)
    header_.tracing_offset = record.file_offset + record.body.size();
  if (record.type >= RecordType::attribute || record_type_name(record.type).empty()) return;

  const RecordOrder moment = decoder_.moment_of(record);
  if (const PerfEvent* event = switches_ != nullptr ? decoder_.event_of(record) : nullptr) {
    switches_->add_record(record, event->layout, moment);
  }
  if (listed_.wants(record.type)) listed_.add(record, decoder_.event_of(record), moment);
  if (record.type == RecordType::read) add_thread_counts(record);
  Cursor body = header_.cursor(record);
  if (ProcessTracker::is_change(record.type) || record.type == RecordType::deferred_chain) {
    if (has_all_changes_) return;
    if (moment.time != 0 && moment.time < released_until_) ++late_changes_;
    pending_.emplace(moment, Pending{CopiedRecord(record)});
  } else if (record.type == RecordType::lost) {
    body.skip(8);  // the counter's id
    lost_records_ += body.u64();
  } else if (record.type == RecordType::lost_samples && !record.misc_bit(dropped_on_purpose)) {
    const uint64_t count = body.u64();
    lost_samples_ += count;
    if (PerfEvent* event = decoder_.event_of(record)) event->lost_samples += count;
  }
}

// The kernel writes one for each counter of a thread that ends.
void Scanner::add_thread_counts(const Record& record) {
  const PerfEvent* event = decoder_.event_of(record);
  if (event == nullptr) return;
  Cursor body = header_.cursor(record);
  const auto pid = static_cast<int32_t>(body.u32());
  const auto tid = static_cast<int32_t>(body.u32());
  std::vector<CounterValue> counters;
  read_counter_values(event->attribute, body, &counters);
  for (const auto [id, value] : counters) {
    const auto counted = header_.event_of_counter.find(id);
    const bool is_known = counted != header_.event_of_counter.end();
    header_.thread_counts[{pid, tid}][is_known ? counted->second : event->id] += value;
  }
}

void Scanner::hold(SampleBatch batch) {
  stop_if_cancelled();
  if (!batch.samples.empty()) held_.push(std::move(batch));
  if (has_all_changes_) release_held(UINT64_MAX);
  pass_checkpoint();
}

// Only between chunks, when every sample that has been read is either held or released.
void Scanner::pass_checkpoint() {
  constexpr size_t max_bytes_to_checkpoint = size_t{16} << 20;
  if (!checkpoint_ || bytes_since_checkpoint_ < bytes_to_checkpoint_) return;
  const uint64_t time = complete_before();
  if (time <= last_checkpoint_ && time != UINT64_MAX) return;  // nothing more could be shown
  last_checkpoint_ = time;
  bytes_since_checkpoint_ = 0;
  bytes_to_checkpoint_ = std::min(4 * bytes_to_checkpoint_, max_bytes_to_checkpoint);
  pipeline_.drain();
  checkpoint_(time);
}

void Scanner::release_until(uint64_t time) {
  apply_changes_until(time);
  release_held(time);
}

void Scanner::apply_changes_until(uint64_t time) {
  released_until_ = time;
  while (!pending_.empty() && pending_.begin()->first.time <= time) {
    const auto entry = pending_.extract(pending_.begin());
    const Record record = entry.mapped().record.get();
    if (const auto& sample = entry.mapped().sample) {
      deferred_.add_sample(*sample, record.body);
    } else if (record.type == RecordType::deferred_chain) {
      deferred_.add_user_chain(header_.cursor(record));
    } else {
      tracker_.apply(record, entry.key());
    }
  }
  for (SampleBatch& batch : deferred_.take_batches()) release(std::move(batch));
}

void Scanner::release_held(uint64_t time) {
  while (auto batch = held_.pop_until(time)) release(std::move(*batch));
}

void Scanner::release(SampleBatch batch) {
  // About what a consumer may keep of it: of a copied stack, only the return addresses.
  constexpr size_t max_chain_bytes = 512;
  const size_t count = batch.samples.size();
  bytes_since_checkpoint_ +=
      (count * sizeof(Sample)) + std::min(batch.byte_count, count * max_chain_bytes);
  batch.find_states(tracker_);
  pipeline_.spawn([this, batch = std::move(batch)](unsigned worker) { consume_(worker, batch); });
}

uint64_t Scanner::complete_before() const {
  const auto is_timed = [](const PerfEvent& event) { return event.layout.time >= 0; };
  if (has_all_changes_) return 0;  // the next file may begin with the earliest sample
  if (std::ranges::none_of(header_.events, is_timed)) return UINT64_MAX;
  return std::min({released_until_, held_.oldest_time(), deferred_.oldest_time()});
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
  warn(decoder_.totals.timeless_waits,
       fmt::format("off-CPU samples are sums over the whole run, which {} leaves out",
                   Option::time));
  warn(decoder_.totals.strays, "samples belong to no event of the file and were skipped");
  warn(late_changes_, "records came out of order, so some samples may lack names");
  warn(lost_records_, "records were lost while recording; try a larger perf record -m");
  warn(lost_samples_, "samples were lost while recording");
}

void Scanner::describe(ProfileMetadata& metadata) const {
  // Newer versions of perf state the same losses in both kinds of record.
  metadata.lost_samples = std::max(lost_samples_, lost_records_);
  metadata.lost_in_buffers = metadata.lost_samples - lost_samples_;
  metadata.is_cut_short = header_.is_cut_short;
  metadata.has_times = decoder_.totals.last_time != 0;
  if (!metadata.has_times) return;
  metadata.first_time = decoder_.totals.first_time;
  metadata.duration_ns = decoder_.totals.last_time - decoder_.totals.first_time;
}

}  // namespace proflens
