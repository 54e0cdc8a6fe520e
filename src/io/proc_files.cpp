#include "io/proc_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"
#include "io/file.h"

namespace proflens {

// Not through File's own reading, which would note each of these as an input for ever.
std::string read_kernel_file(const std::string& path, size_t enough) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  std::string text;
  std::array<char, 8192> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (text.size() < enough) {
    const ssize_t count = ::read(file.descriptor(), buffer.data(), buffer.size());
    if (count <= 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

std::vector<int32_t> numbered_entries(const std::string& folder) {
  std::vector<int32_t> numbers;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (const auto number = parse_integer<int32_t>(entry->path().filename().native())) {
      numbers.push_back(*number);
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::optional<int32_t> status_number(std::string_view status, std::string_view key) {
  for (const std::string_view line : split(status, '\n')) {
    if (line.starts_with(key))
      return parse_integer<int32_t>(line.substr(line.find_last_of(" \t") + 1));
  }
  return std::nullopt;
}

}  // namespace proflens
