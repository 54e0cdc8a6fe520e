#pragma once

#include <map>
#include <string>
#include <vector>

#include "read/perf/sample_batch.h"

namespace proflens {

// Newer kernels may end a sample's chain with a cookie, and send the user part when the thread
// next leaves the kernel. This joins the two into an ordinary sample. Feed it in time order.
class DeferredChains {
 public:
  DeferredChains(const PerfHeader& header, BlockPool& pool) : header_(header), pool_(pool) {}

  static bool is_deferred(const Sample& sample, Cursor body);
  void add_sample(const Sample& sample, std::string_view body);
  void add_user_chain(Cursor body);
  // At the end: samples whose user part never came keep their kernel part.
  void give_up_waiting();
  std::vector<SampleBatch> take_batches();
  // Of the samples that still wait.
  uint64_t oldest_time() const;

 private:
  struct Waiting {
    Sample sample;
    std::string body;
  };
  void join(const Waiting& waiting, std::string_view user_chain);

  const PerfHeader& header_;
  BlockPool& pool_;
  std::multimap<uint64_t, Waiting> waiting_;  // by cookie
  std::vector<SampleBatch> batches_;
};

}  // namespace proflens
