#pragma once

#include "cli/command_line.h"
#include "record/record_options.h"

namespace proflens {

struct RecordRequest {
  RecordOptions options;
  std::vector<std::string> command;
  std::string output = "perf.data";
  std::optional<double> seconds;
  bool sets_up_runtimes = true;

  // Else a command only says how long to record.
  bool records_command() const {
    return options.target.processes.empty() && options.target.threads.empty();
  }
};

RecordRequest parse_record_request(CommandLine& line);
// "12,34". Throws UsageError.
std::vector<int32_t> parse_task_ids(const std::string& list);

}  // namespace proflens
