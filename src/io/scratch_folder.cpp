#include "io/scratch_folder.h"

#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "io/file.h"
#include "io/signal_cleanup.h"

namespace proflens {

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::absolute(scratch_directory() + "/proflens-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr) throw Error::from_errno(scratch_directory(), "write to");
  remove_on_signal(path_);
}

ScratchFolder::~ScratchFolder() {
  if (is_kept_) return;
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  cancel_removal(path_);
}

void ScratchFolder::keep() {
  is_kept_ = true;
  cancel_removal(path_);
}

}  // namespace proflens
