#pragma once

#include <mutex>
#include <string>

#include "base/diagnostics.h"

namespace proflens {

// Fetches files by build id, if DEBUGINFOD_URLS names servers. Thread-safe.
class Debuginfod {
 public:
  explicit Debuginfod(Diagnostics& diagnostics);

  // Each returns the path of a cached copy, or "".
  std::string debug_file(const std::string& build_id) { return fetch("debuginfo", build_id); }
  std::string program(const std::string& build_id) { return fetch("executable", build_id); }
  std::string source(const std::string& build_id, const std::string& path) {
    return path.starts_with('/') ? fetch("source", build_id, path) : "";
  }

 private:
  std::string fetch(const std::string& kind, const std::string& build_id,
                    const std::string& source_path = {});

  Diagnostics& diagnostics_;
  std::mutex mutex_;
  bool enabled_;
  void* library_ = nullptr;
};

}  // namespace proflens
