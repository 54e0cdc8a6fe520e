#include "record/kernel/ring_reader.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace proflens {
namespace {

constexpr int idle_period_ms = 50;
constexpr int busy_period_ms = 4;
constexpr int period_for_waits_ms = 1;

File make_event_descriptor() {
  File file(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an eventfd");
  if (file.descriptor() < 0) throw Error::from_errno(file.name(), "open");
  return file;
}

void clear_event(const File& event) {
  eventfd_t ignored = 0;
  eventfd_read(event.descriptor(), &ignored);
}

}  // namespace

RingPasses::RingPasses(std::span<EventRing> rings, RecordQueue& queue, WaitCatcher* waits,
                       bool may_count_twice)
    : rings_(rings),
      queue_(queue),
      waits_(waits),
      may_count_twice_(may_count_twice),
      reported_losses_(rings.size()) {}

// Of two counters that follow one thread, the first to be heard from counts.
bool RingPasses::is_second_copy(size_t ring, const KernelRecord& record) {
  if (!may_count_twice_ || record.type == RecordType::lost) return false;
  if (record.type == RecordType::exit) {
    counter_of_thread_.erase(record.origin.tid);
    return false;
  }
  return counter_of_thread_[record.origin.tid].try_emplace(ring, record.counter).first->second !=
         record.counter;
}

void RingPasses::drain(size_t ring, Found& found) {
  const PlannedEvent& source = rings_[ring].source;
  uint64_t dropped = 0;
  rings_[ring].ring.drain([&](const Record& raw) {
    const bool has_room = queue_.has_room_for(source.role) || raw.type == RecordType::lost;
    KernelRecord record =
        decode_kernel_record(raw, source, has_room ? queue_.max_stack_bytes() : 0);
    found.any = true;
    found.urgent |= source.is_urgent();
    found.pressing |= source.role == EventRole::changes;
    newest_time_ = std::max(newest_time_, record.origin.time);
    if (is_second_copy(ring, record)) return;
    if (record.type == RecordType::lost) reported_losses_[ring] += lost_count_in(record);
    if (waits_ != nullptr) waits_->note(record);
    if (has_room) {
      queue_.add(std::move(record));
    } else {
      ++dropped;
    }
  });
  if (dropped > 0) queue_.add(made_up_loss(source, dropped, newest_time_));
}

RingPasses::Found RingPasses::pass(uint64_t now) {
  Found found;
  // Changes last: whatever led to a sample that we have read is then in its ring.
  for (const bool changes : {false, true}) {
    for (size_t ring = 0; ring < rings_.size(); ++ring) {
      if ((rings_[ring].source.role == EventRole::changes) == changes) drain(ring, found);
    }
  }
  if (waits_ != nullptr) {
    for (KernelRecord& record : waits_->finish_pass()) {
      found.any = true;
      if (queue_.has_room_for(record.role)) queue_.add(std::move(record));
    }
  }
  queue_.finish_pass(now);
  return found;
}

void RingPasses::last_pass(uint64_t now) {
  Found found;
  for (size_t ring = 0; ring < rings_.size(); ++ring) {
    drain(ring, found);
    if (const uint64_t lost = records_lost_from(rings_[ring]); lost > reported_losses_[ring]) {
      queue_.add(made_up_loss(rings_[ring].source, lost - reported_losses_[ring], now));
    }
  }
  if (waits_ != nullptr) {
    for (KernelRecord& record : waits_->finish_last_pass()) queue_.add(std::move(record));
  }
  queue_.finish_pass(UINT64_MAX);
}

RingReader::RingReader(std::span<EventRing> rings, RecordQueue& queue, WaitCatcher* waits,
                       bool may_count_twice)
    : rings_(rings),
      waits_(waits),
      passes_(rings, queue, waits, may_count_twice),
      polled_counter_(rings.size()),
      news_(make_event_descriptor()),
      orders_(make_event_descriptor()),
      thread_([this] {
        try {
          read_until_stopped();
        } catch (...) {
          failure_ = std::current_exception();
          has_failed_ = true;
          eventfd_write(news_.descriptor(), 1);
        }
      }) {}

RingReader::~RingReader() { stop(); }

void RingReader::stop() {
  must_stop_ = true;
  eventfd_write(orders_.descriptor(), 1);
  if (thread_.joinable()) thread_.join();
}

void RingReader::finish() {
  stop();
  acknowledge();
  passes_.last_pass(monotonic_now());
}

void RingReader::acknowledge() {
  clear_event(news_);
  if (has_failed_) std::rethrow_exception(failure_);
}

void RingReader::hurry(bool is_wanted) {
  if (!is_hurried_.exchange(is_wanted) && is_wanted) eventfd_write(orders_.descriptor(), 1);
}

void RingReader::restate_waits() {
  must_restate_ = true;
  eventfd_write(orders_.descriptor(), 1);
}

void RingReader::read_until_stopped() {
  constexpr uint64_t news_period = 8 * millisecond;
  setpriority(PRIO_PROCESS, gettid(), -20);  // where that is allowed
  uint64_t last_news = 0;
  bool has_news = false;
  while (!must_stop_) {
    if (must_restate_.exchange(false) && waits_ != nullptr) waits_->restate();
    const uint64_t now = monotonic_now();
    const RingPasses::Found found = passes_.pass(now);
    const bool is_busy = found.urgent || (waits_ != nullptr && waits_->has_work());
    has_news |= found.any;
    const bool can_put_off = is_busy && !found.pressing && now < last_news + news_period;
    if (is_hurried_ || targets_have_ended_ || (has_news && !can_put_off)) {
      eventfd_write(news_.descriptor(), 1);
      last_news = now;
      has_news = false;
    }
    wait_for_rings(is_busy);
  }
}

// While urgent records keep coming, they are fetched at intervals and not one by one.
void RingReader::wait_for_rings(bool is_busy) {
  std::vector<pollfd> polled;
  bool all_have_ended = true;
  for (size_t index = 0; index < rings_.size(); ++index) {
    const EventRing& ring = rings_[index];
    const bool has_ended = polled_counter_[index] == ring.counters.size();
    if (ring.source.role == EventRole::samples) all_have_ended &= has_ended;
    const bool is_left_out = has_ended || (is_busy && ring.source.is_urgent());
    polled.push_back(
        {is_left_out ? -1 : ring.counters[polled_counter_[index]].descriptor(), POLLIN});
  }
  if (all_have_ended && !targets_have_ended_.exchange(true)) return;
  polled.push_back({orders_.descriptor(), POLLIN});
  const int busy_period =
      waits_ != nullptr && waits_->polls() ? period_for_waits_ms : busy_period_ms;
  poll(polled.data(), polled.size(),
       is_busy ? busy_period : (is_hurried_ ? busy_period_ms : idle_period_ms));
  if (polled.back().revents != 0) clear_event(orders_);
  for (size_t index = 0; index < rings_.size(); ++index) {
    if ((polled[index].revents & (POLLHUP | POLLERR)) != 0) ++polled_counter_[index];
  }
}

}  // namespace proflens
