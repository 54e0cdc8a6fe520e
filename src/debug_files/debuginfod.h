#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/diagnostics.h"
#include "exec/progress.h"

namespace proflens {

// Fetches files by build id from the servers of DEBUGINFOD_URLS. Threads may fetch at once.
class Debuginfod {
 public:
  // Unless it is enabled, it finds nothing.
  Debuginfod(bool enabled, Diagnostics& diagnostics)
      : diagnostics_(diagnostics), enabled_(enabled) {}

  // Each returns the path of a cached copy, or "".
  std::string debug_file(const std::string& build_id) { return fetch("debuginfo", build_id); }
  std::string program(const std::string& build_id) { return fetch("executable", build_id); }
  std::string source(const std::string& build_id, const std::string& path) {
    return path.starts_with('/') ? fetch("source", build_id, path) : "";
  }

 private:
  std::string fetch(const std::string& kind, const std::string& build_id,
                    const std::string& source_path = {});
  bool begin_download();
  void end_download(int result);
  static int on_progress(void* client, long bytes, long total);

  Diagnostics& diagnostics_;
  std::mutex mutex_;
  bool enabled_;
  void* library_ = nullptr;
  size_t downloads_ = 0;  // under way
  std::optional<Progress> progress_;
};

}  // namespace proflens
