#include "apps/proflens/record/record_flags.h"

#include <linux/perf_event.h>
#include <unistd.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "io/stream_link.h"

namespace proflens {
namespace {

uint64_t positive_number(const std::string& text) {
  const auto number = parse_integer<int64_t>(text);
  if (number.value_or(0) <= 0) throw UsageError("'" + text + "' is not a whole number above 0");
  return *number;
}

void add_target_flags(CommandLine& line, RecordRequest& request) {
  RecordTarget& target = request.options.target;
  const auto append_to = [](std::vector<int32_t>& ids) {
    return [&ids](const std::string& list) {
      for (const int32_t id : parse_task_ids(list)) {
        if (std::ranges::count(ids, id) == 0) ids.push_back(id);
      }
    };
  };
  line.trailing_command(
      "PROGRAM", request.command,
      "What to run and record, with its arguments; with -p or -t, only how long to record");
  line.repeatable("-p,--pid", "PID,...", append_to(target.processes),
                  "Record these processes, with their threads and children");
  line.repeatable("-t,--tid", "TID,...", append_to(target.threads), "Record only these threads");
  line.flag("-a,--all-cpus", target.all_cpus, "Record the whole machine");
  line.option("-d,--duration", "SECONDS", request.seconds, "Stop recording after this long");
}

void add_event_flags(CommandLine& line, RecordOptions& options, std::vector<SamplingRate>& rates) {
  line.repeatable(
      "-e,--event", "EVENT,...",
      [&options](const std::string& list) {
        for (const EventChoice& event : parse_event_choices(list)) options.events.push_back(event);
      },
      "What to sample: cycles, page-faults:u, cs/period=10/ (default: cpu-clock)");
  line.option(
      "-F,--freq", "HZ|max",
      [&rates](const std::string& text) {
        rates.push_back({text == "max" ? UINT64_MAX : positive_number(text)});
      },
      "Samples a second in each running thread (default: 999)");
  line.option(
      "-c,--count", "N",
      [&rates](const std::string& text) { rates.push_back({positive_number(text), false}); },
      "Or one sample in N events; a clock counts nanoseconds");
  line.flag("--wall", options.wall, "Also record when and where threads wait");
}

void add_destination_flags(CommandLine& line, StoreDestination& store) {
  const auto pass_on = [&store](const std::string& flag) {
    return [&store, flag](const std::string& value) { store.flags.push_back(flag + '=' + value); };
  };
  line.section("For a fleet");
  line.option(
      "--store", "STORE", [&store](const std::string& path) { store.path = required_text(path); },
      "Add the recording to this store, and write no file");
  line.repeatable("--label", "KEY=VALUE", pass_on("--label"), "As in `fleet add`; may repeat");
  line.option("--scale", "N", pass_on("--scale"), "As in `fleet add`");
  line.option("--every", "SECONDS", store.every,
              "Record again this often, for -d each time, until stopped");
  line.section("Options");
}

void check_destination(const RecordRequest& request, bool names_output) {
  const StoreDestination& store = request.store;
  if (store.path.empty() && (store.every || !store.flags.empty()))
    throw UsageError("--label, --scale and --every need --store");
  if (!store.path.empty() && names_output) throw UsageError("give --store or -o, not both");
  if (store.every && (!request.seconds || *store.every < *request.seconds || *store.every > 1e9)) {
    throw UsageError("--every needs -d, and must be from that to 1e9 seconds");
  }
}

void refuse_call_graph_flags(CommandLine& line) {
  const auto refuse = [] {
    throw UsageError("whole stacks are always recorded, so leave out -g and --call-graph");
  };
  line.section("");
  line.flag("-g", refuse, "");
  line.option("--call-graph", "MODE", [refuse](const std::string&) { refuse(); }, "");
}

void check_record_request(const RecordRequest& request) {
  const RecordTarget& target = request.options.target;
  const auto targets = std::ranges::count(
      std::array{!target.processes.empty(), !target.threads.empty(), target.all_cpus}, true);
  if (targets > 1) throw UsageError("give only one of -p, -t and -a");
  if (targets == 0 && request.command.empty()) {
    throw UsageError("give a command to record, or -p PID: proflens record -- ./app");
  }
  if (request.seconds && (*request.seconds <= 0 || *request.seconds > 1e9)) {
    throw UsageError("--duration must be above 0 and at most 1e9 seconds");
  }
  if (request.output == "-" && isatty(STDOUT_FILENO) == 1) {
    throw UsageError("-o - would write the recording to the terminal");
  }
  if (stream_behind_link(request.output) == STDERR_FILENO) {
    throw UsageError(request.output +
                     " is standard error, where messages would spoil the recording");
  }
  const auto is_switch = [](const EventChoice& event) {
    return event.type == PERF_TYPE_SOFTWARE && event.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
  };
  if (request.options.wall && std::ranges::any_of(request.options.events, is_switch)) {
    throw UsageError("--wall records context-switches already");
  }
}

}  // namespace

std::vector<int32_t> parse_task_ids(const std::string& list) {
  std::vector<int32_t> ids = parse_integers<int32_t>(list);
  if (std::ranges::min(ids) <= 0) throw UsageError("'" + list + "' has an id that is not above 0");
  return ids;
}

RecordRequest parse_record_request(CommandLine& line) {
  constexpr uint64_t megabyte = 1'000'000;
  RecordRequest request;
  RecordOptions& options = request.options;
  const std::vector<EventChoice> default_events = std::exchange(options.events, {});
  std::vector<SamplingRate> rates;
  std::string output;
  auto cache_megabytes = static_cast<uint32_t>(options.cache_bytes / megabyte);
  add_target_flags(line, request);
  add_event_flags(line, options, rates);
  line.option(
      "-o,--output", "FILE", [&](const std::string& path) { output = required_text(path); },
      "Where to write; - for standard output (default: perf.data)");
  line.flag("!--no-runtime-setup", request.sets_up_runtimes,
            "Do not ask node, a JVM, CPython and .NET to name their code");
  line.option("--cache-limit", "MB", cache_megabytes,
              "Bound on the copies of binaries in ~/.cache/proflens/recorded, which rm -r clears; "
              "0 makes none (default: 2000)");
  add_destination_flags(line, request.store);
  refuse_call_graph_flags(line);
  line.parse();
  if (rates.size() > 1) throw UsageError("give -F or -c, not both");
  if (!rates.empty()) options.rate = rates.front();
  if (options.events.empty()) options.events = default_events;
  options.cache_bytes = cache_megabytes * megabyte;
  if (!output.empty()) request.output = output;
  if (stream_behind_link(request.output) == STDOUT_FILENO) request.output = "-";
  check_record_request(request);
  check_destination(request, !output.empty());
  if (options.wall && !request.store.path.empty()) request.store.flags.emplace_back("--wall");
  return request;
}

}  // namespace proflens
