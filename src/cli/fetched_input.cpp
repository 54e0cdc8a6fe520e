#include "cli/fetched_input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "cli/dispatch.h"
#include "io/http.h"
#include "io/output.h"

namespace proflens {
namespace {

// Go's server is silent for as long as it profiles.
int64_t profiling_seconds(std::string_view url) {
  constexpr int64_t by_default = 30;
  for (const std::string_view pair : split(url.substr(url.find('?') + 1), '&')) {
    constexpr std::string_view key = "seconds=";
    if (pair.starts_with(key))
      return parse_integer<uint16_t>(pair.substr(key.size())).value_or(UINT16_MAX);
  }
  return by_default;
}

// Where pprof keeps its own.
std::string folder_for_copies() {
  const char* const chosen = std::getenv("PPROF_TMPDIR");
  const char* const home = std::getenv("HOME");
  std::error_code failure;
  if (chosen != nullptr && *chosen != 0) {
    std::filesystem::create_directories(chosen, failure);
    if (failure) throw Error::in_file(chosen, "cannot create: " + failure.message());
    return chosen;
  }
  if (home == nullptr || *home == 0) return scratch_directory();
  const std::string folder = std::string(home) + "/pprof";
  std::filesystem::create_directories(folder, failure);
  return access(folder.c_str(), W_OK) == 0 ? folder : scratch_directory();
}

// "localhost_6060.heap" for http://localhost:6060/debug/pprof/heap?gc=1.
std::string stem_for_copy(std::string_view url) {
  constexpr size_t most_letters = 80;
  url.remove_prefix(url.find("//") + 2);
  url = url.substr(0, url.find_first_of("?#"));
  std::string stem(url.substr(0, std::min(url.find('/'), most_letters)));
  if (contains(url, "/") && !url.ends_with('/'))
    stem += fmt::format(".{}", base_name(url).substr(0, most_letters));
  const auto is_odd = [](unsigned char each) {
    return std::isalnum(each) == 0 && each != '.' && each != '-';
  };
  std::ranges::replace_if(stem, is_odd, '_');
  return stem;
}

// Takes the first free number, also against another proflens.
std::string keep_copy(const File& body, const std::string& stem) {
  std::string bytes(size_t{256} << 10, '\0');
  body.read_at(0, bytes);
  const char* const ending =
      bytes.starts_with("\x1f\x8b") && !stem.ends_with(".gz") ? ".pb.gz" : "";
  std::string path;
  for (int number = 1;; ++number) {
    path = fmt::format("{}.{:03}{}", stem, number, ending);
    const File reserved(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), path);
    if (reserved.descriptor() >= 0) break;
    if (errno != EEXIST) throw Error::from_errno(path, "create");
  }
  Output copy = Output::open(path);
  for (uint64_t at = 0, size = body.size(); at < size; at += bytes.size()) {
    copy.write({bytes.data(), body.read_at(at, bytes)});
  }
  copy.commit();
  return path;
}

}  // namespace

void fetch_if_url(std::string& input) {
  constexpr int64_t spare_seconds = 60;
  if (!is_http_url(input)) {
    // pprof would fetch it.
    if (contains(input, "/debug/pprof/") && input.find(':') < input.find('/') &&
        !contains(input, "://") && access(input.c_str(), F_OK) != 0) {
      throw Error::in_file(without_credentials("//" + input).substr(2),
                           "there is no such file; to fetch it, put http:// before it");
    }
    return;
  }
  const std::string shown = without_credentials(input);
  const std::string folder = folder_for_copies();
  tell_user(nullptr, "fetching " + shown);
  const File body = File::scratch();
  http_get(input, profiling_seconds(input) + spare_seconds, body);
  input = keep_copy(body, folder + '/' + stem_for_copy(shown));
  tell_user(nullptr, "saved it as " + input);
}

}  // namespace proflens
