// A folder of bounded size, such as that of the files that name a recording's addresses. Those are
// copies and not links, since a rebuild may write into the file that it replaces.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "base/diagnostics.h"
#include "io/file.h"

namespace proflens {

// Thread-safe. A failure is only a warning, which ends with `consequence`.
class FileCache {
 public:
  FileCache(std::string folder, uint64_t max_bytes, std::string_view consequence,
            Diagnostics& diagnostics)
      : folder_(std::move(folder)),
        max_bytes_(max_bytes),
        consequence_(consequence),
        diagnostics_(diagnostics) {}

  const std::string& folder() const { return folder_; }
  bool is_on() const { return max_bytes_ > 0; }
  // Also counts as a use of it.
  bool has(const std::string& path, uint64_t least_size) const;

  // These replace what is at `path`, which lies in the folder, and return whether they did.
  bool keep(const File& source, const std::string& path);
  bool keep(std::string_view bytes, const std::string& path);
  // For a file that grows. Returns whether it had changed.
  bool keep_up_with(const File& source, const std::string& path);

  // Removes the files that have gone unused the longest, until the rest fit.
  void prune();

 private:
  bool write_whole(const std::string& path, uint64_t size,
                   const std::function<void(const File&)>& write);
  void note_added(uint64_t bytes);

  const std::string folder_;
  const uint64_t max_bytes_;
  const std::string consequence_;
  Diagnostics& diagnostics_;
  std::atomic<uint64_t> added_bytes_ = 0;  // since the last pruning
};

}  // namespace proflens
