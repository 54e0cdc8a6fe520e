#include "load/store/store_input.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "io/process.h"
#include "load/store/fleet_program.h"
#include "load/store/transfer.h"

namespace proflens {
namespace {

enum class StoreReading : uint8_t { sum, each_profile };

std::vector<std::string> store_request(const std::string& path, const LoadOptions& options,
                                       const ReadOptions& read_options, StoreReading reading) {
  std::vector<std::string> words{fleet_program(), "send", fmt::format("--jobs={}", options.jobs)};
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) words.push_back(fmt::format("{}={}", flag, value));
  };
  for (const std::string& condition : options.selection.where) add("--where", condition);
  add("--since", options.selection.since);
  add("--until", options.selection.until);
  add("--event", options.event);
  add("--sample-index", options.sample_index);
  // `report` shows an address wherever it has no name.
  if (read_options.addresses || read_options.recorded_chains) words.emplace_back("--addresses");
  if (read_options.all_events) words.emplace_back("--all-events");
  if (read_options.threads) words.emplace_back("--threads");
  if (read_options.cgroups) words.emplace_back("--cgroups");
  if (read_options.labels) words.emplace_back("--labels");
  if (reading == StoreReading::each_profile) words.emplace_back("--each");
  words.insert(words.end(), {"--", path});
  return words;
}

void receive_store(const std::string& path, const LoadOptions& options,
                   const ReadOptions& read_options, StoreReading reading, Diagnostics& diagnostics,
                   const std::function<void(Profile)>& take) {
  if (!read_options.only_cpus.empty() || !read_options.time_ranges.empty()) {
    throw Error::in_file(path,
                         "a store keeps neither the time nor the CPU of each sample; "
                         "--since and --until choose whole profiles");
  }
  if (options.wall || !options.input_format.empty()) {
    throw UsageError("with a store, --wall and --input-format belong to `fleet add`");
  }
  Pipe pipe = make_pipe(path);
  fcntl(pipe.write_end.descriptor(), F_SETPIPE_SZ, 1 << 20);  // fewer switches, where allowed
  const Process child(store_request(path, options, read_options, reading), nullptr,
                      &pipe.write_end);
  pipe.write_end = File(-1, "");
  // Closed before the child is waited for, which might else block on a full pipe.
  const File answer = std::move(pipe.read_end);
  while (auto profile = receive_profile(answer, diagnostics)) take(*std::move(profile));
}

}  // namespace

Profile read_store(const std::string& path, const LoadOptions& options,
                   const ReadOptions& read_options, Diagnostics& diagnostics) {
  Profile sum;
  receive_store(path, options, read_options, StoreReading::sum, diagnostics,
                [&](Profile received) { sum = std::move(received); });
  sum.metadata.file = path;
  sum.metadata.format = "store";
  return sum;
}

void for_each_stored_profile(Loader& loader, const std::string& store,
                             const ReadOptions& read_options,
                             const std::function<void(Profile)>& take) {
  const LoadOptions& options = loader.options();
  receive_store(store, options, widen_read_options(read_options, options.filters),
                StoreReading::each_profile, loader.diagnostics(), [&](Profile profile) {
                  take(std::get<Profile>(loader.finish({std::move(profile)}, read_options)));
                });
}

void refuse_selection(const std::string& path, const StoreSelection& selection) {
  if (selection.empty()) return;
  throw UsageError(path +
                   " is not a store, so --where, --since and --until have nothing to choose");
}

}  // namespace proflens
