#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace proflens {

// Calls `body(index)` for each index below `count` on up to `jobs` of the executor's threads, the
// caller's included.
// Of several failures, that of the lowest index is rethrown, so errors do not depend on timing.
// A failure cancels the tasks of higher indexes, with all the loops inside them.
void parallel_for(unsigned jobs, size_t count, const std::function<void(size_t)>& body);

// Ends the calling task, by an exception that its loop drops, if it has been cancelled. Loops call
// this between their tasks; so should a task that takes long without one.
void stop_if_cancelled();

// How many threads, from 1 to `jobs`, `work` keeps busy if each should have `least` of it.
unsigned threads_for(size_t work, size_t least, unsigned jobs);

// Splits the indexes below `count` into `parts` even ranges, which may run at once.
void parallel_ranges(unsigned parts, size_t count,
                     const std::function<void(size_t part, size_t begin, size_t end)>& body);

// Calls make(index) on up to `jobs` threads, and take(index) for one index after the other. At most
// `slots` are between the two, so `index % slots` can say where one is kept.
void make_and_take_in_order(unsigned jobs, size_t count, size_t slots,
                            const std::function<void(size_t index)>& make,
                            const std::function<void(size_t index)>& take);

// The same for values, of which at most `jobs` exist at once.
template <class Produce, class Consume>
void in_order(unsigned jobs, size_t count, const Produce& produce, const Consume& consume) {
  std::vector<std::optional<decltype(produce(count))>> results(jobs);
  make_and_take_in_order(
      jobs, count, jobs, [&](size_t index) { results[index % jobs].emplace(produce(index)); },
      [&](size_t index) {
        consume(*results[index % jobs]);
        results[index % jobs].reset();
      });
}

}  // namespace proflens
