// libdebuginfod brings curl and TLS, which would triple start-up time, so it is loaded on demand.
#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/text.h"

namespace proflens {
namespace {

template <class Signature>
Signature* library_function(void* library, const std::string& name) {
  return reinterpret_cast<Signature*>(dlsym(library, ("debuginfod_" + name).c_str()));
}

}  // namespace

Debuginfod::Debuginfod(Diagnostics& diagnostics) : diagnostics_(diagnostics) {
  const char* servers = std::getenv("DEBUGINFOD_URLS");
  enabled_ = servers != nullptr && !trim(servers).empty();
}

std::string Debuginfod::fetch(const std::string& kind, const std::string& build_id,
                              const std::string& source_path) {
  const std::scoped_lock lock(mutex_);
  // The id comes from the profile, and becomes part of an address and of a path in the cache.
  const bool is_hex = build_id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (!enabled_ || build_id.empty() || !is_hex) return {};
  if (library_ == nullptr) library_ = dlopen("libdebuginfod.so.1", RTLD_NOW);
  if (library_ == nullptr) {
    diagnostics_.warn("DEBUGINFOD_URLS is set, but libdebuginfod.so.1 is not installed");
    enabled_ = false;
    return {};
  }
  const std::unique_ptr<void, void (*)(void*)> client(
      library_function<void*()>(library_, "begin")(),
      library_function<void(void*)>(library_, "end"));
  if (!client) return {};
  char* path = nullptr;
  // A length of 0 says that the id is in hex.
  const int result = source_path.empty()
                         ? library_function<int(void*, const char*, int, char**)>(
                               library_, "find_" + kind)(client.get(), build_id.c_str(), 0, &path)
                         : library_function<int(void*, const char*, int, const char*, char**)>(
                               library_, "find_" + kind)(client.get(), build_id.c_str(), 0,
                                                         source_path.c_str(), &path);
  if (result < 0) {
    if (result != -ENOENT) {
      diagnostics_.warn(fmt::format("DEBUGINFOD_URLS: a download failed: {}",
                                    std::generic_category().message(-result)));
    }
    return {};
  }
  close(result);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, std::free);
  return path;
}

}  // namespace proflens
