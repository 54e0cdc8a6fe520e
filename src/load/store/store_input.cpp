#include "load/store/store_input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "base/option.h"
#include "io/process.h"
#include "load/store/transfer.h"

namespace proflens {
namespace {

enum class StoreReading : uint8_t { sum, each_profile };

// In a file, which unlike a pipe takes any length before its reader has started.
File request_file(const StoreRequest& request) {
  File file(memfd_create("request", MFD_CLOEXEC), request.query.path);
  if (file.descriptor() < 0) throw Error::from_errno(file.name(), "ask proflens-fleet");
  Output text;
  send_request(text, request);
  file.write(text.text());
  lseek(file.descriptor(), 0, SEEK_SET);
  return file;
}

void receive_store(const std::string& path, const LoadOptions& options,
                   const ReadOptions& read_options, StoreReading reading, Diagnostics& diagnostics,
                   const std::function<void(Profile)>& take) {
  if (!read_options.only_cpus.empty() || !read_options.time_ranges.empty()) {
    throw Error::in_file(path, fmt::format("a store keeps neither the time nor the CPU of each "
                                           "sample; {} and {} choose whole profiles",
                                           Option::since, Option::until));
  }
  if (options.wall || !options.input_format.empty()) {
    throw UsageError(fmt::format("with a store, {} and {} belong to `fleet add`", Option::wall,
                                 Option::input_format));
  }
  StoreRequest request{.query = {path,
                                 options.selection,
                                 {options.event, options.sample_index},
                                 options.jobs,
                                 options.grouping},
                       .read_options = read_options,
                       .each_profile = reading == StoreReading::each_profile};
  // `report` shows an address wherever it has no name.
  request.read_options.addresses |= read_options.recorded_chains;
  const File asked = request_file(request);
  Pipe pipe = make_pipe(path);
  fcntl(pipe.write_end.descriptor(), F_SETPIPE_SZ, 1 << 20);  // fewer switches, where allowed
  const Process child({fleet_program(), "send"}, &asked, &pipe.write_end);
  pipe.write_end = File(-1, "");
  // Closed before the child is waited for, which might else block on a full pipe.
  const File answer = std::move(pipe.read_end);
  while (auto profile = receive_profile(answer, diagnostics)) take(*std::move(profile));
}

}  // namespace

std::optional<std::string> find_fleet_program() {
  const std::string path = std::filesystem::path(own_program()).replace_filename("proflens-fleet");
  return is_regular_file(path) ? std::optional(path) : std::nullopt;
}

std::string fleet_program() {
  if (auto path = find_fleet_program()) return *path;
  throw Error(
      "fleet stores need proflens-fleet beside this program, and it is not there.\n"
      "Install the package or tarball of that name, or run `make fleet` in the source folder.");
}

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
  throw UsageError(fmt::format("{} is not a store, so {}, {} and {} have nothing to choose", path,
                               Option::where, Option::since, Option::until));
}

}  // namespace proflens
