// libdebuginfod brings curl and TLS, which would triple start-up time, so it is loaded on demand.
#include "debug_files/debuginfod.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/option.h"

namespace proflens {
namespace {

template <class Signature>
Signature* library_function(void* library, const std::string& name) {
  return reinterpret_cast<Signature*>(dlsym(library, ("debuginfod_" + name).c_str()));
}

// The library calls back on the thread that asked it.
struct Download {
  Debuginfod* owner = nullptr;
  long bytes = 0;
};
thread_local Download current_download;

}  // namespace

bool Debuginfod::begin_download() {
  const std::scoped_lock lock(mutex_);
  if (!enabled_) return false;
  if (library_ == nullptr) library_ = dlopen("libdebuginfod.so.1", RTLD_NOW);
  if (library_ == nullptr)
    throw Error(fmt::format("{} needs libdebuginfod.so.1: {}", Option::debuginfod, dlerror()));
  if (downloads_++ == 0)
    progress_.emplace("downloading from debuginfod", Progress::Unit::bytes, std::nullopt);
  current_download = {this};
  return true;
}

void Debuginfod::end_download(int result) {
  const std::scoped_lock lock(mutex_);
  if (--downloads_ == 0) progress_.reset();
  if (result >= 0 || result == -ENOENT) return;
  enabled_ = false;  // each further request would wait as long
  diagnostics_.warn(fmt::format("{}: a download failed, and no more were tried: {}",
                                Option::debuginfod, std::generic_category().message(-result)));
}

int Debuginfod::on_progress(void* /*client*/, long bytes, long /*total*/) {
  auto& [owner, counted] = current_download;
  const std::scoped_lock lock(owner->mutex_);
  if (owner->progress_) owner->progress_->advance(std::max(bytes - counted, 0L));
  counted = std::max(counted, bytes);
  return 0;
}

std::string Debuginfod::fetch(const std::string& kind, const std::string& build_id,
                              const std::string& source_path) {
  // The id comes from the profile, and becomes part of an address and of a path in the cache.
  const bool is_hex = build_id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (build_id.empty() || !is_hex || !begin_download()) return {};
  const std::unique_ptr<void, void (*)(void*)> client(
      library_function<void*()>(library_, "begin")(),
      library_function<void(void*)>(library_, "end"));
  if (!client) throw std::bad_alloc();
  library_function<void(void*, decltype(&on_progress))>(library_, "set_progressfn")(client.get(),
                                                                                    on_progress);
  char* path = nullptr;
  // A length of 0 says that the id is in hex.
  const int result = source_path.empty()
                         ? library_function<int(void*, const char*, int, char**)>(
                               library_, "find_" + kind)(client.get(), build_id.c_str(), 0, &path)
                         : library_function<int(void*, const char*, int, const char*, char**)>(
                               library_, "find_" + kind)(client.get(), build_id.c_str(), 0,
                                                         source_path.c_str(), &path);
  end_download(result);
  if (result < 0) return {};
  close(result);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
  return path;
}

}  // namespace proflens
