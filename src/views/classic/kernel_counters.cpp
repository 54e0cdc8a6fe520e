#include "views/classic/kernel_counters.h"

#include <fcntl.h>

#include "base/error.h"
#include "io/file.h"

namespace proflens {

void reset_kernel_counters(const std::string& path, std::optional<int32_t> multiplier) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error::from_errno(path, "open for writing");
  // Any write resets. One of exactly an int's size is the multiplier too.
  const int32_t value = multiplier.value_or(0);
  File(descriptor, path)
      .write({reinterpret_cast<const char*>(&value), multiplier ? sizeof value : 1});
}

}  // namespace proflens
