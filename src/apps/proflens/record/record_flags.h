#pragma once

#include "cli/command_line.h"
#include "record/record_options.h"

namespace proflens {

// Where recordings go in place of a file.
struct StoreDestination {
  std::string path;                // empty for none
  std::vector<std::string> flags;  // of `fleet add`
  std::optional<double> every;     // seconds from one start to the next
};

struct RecordRequest {
  RecordOptions options;
  std::vector<std::string> command;
  std::string output = "perf.data";
  std::optional<double> seconds;
  bool sets_up_runtimes = true;
  StoreDestination store;

  // Else a command only says how long to record.
  bool records_command() const {
    return options.target.processes.empty() && options.target.threads.empty();
  }
};

RecordRequest parse_record_request(CommandLine& line);
// "12,34". Throws UsageError.
std::vector<int32_t> parse_task_ids(const std::string& list);

}  // namespace proflens
