#include "apps/proflens/source_flags.h"

#include "cli/flag_values.h"

namespace proflens {

void add_source_flags(CommandLine& line, SourcePaths& paths) {
  const auto add_remap = [&paths](const std::string& text) {
    const size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
      throw UsageError("'" + text + "' is not like /build/app=/home/me/app");
    }
    paths.remaps.emplace_back(text.substr(0, sign), text.substr(sign + 1));
  };
  const auto add_folder = [&paths](const std::string& path) {
    paths.folders.push_back(required_folder(path));
  };
  line.repeatable("--remap-source", "OLD=NEW", add_remap,
                  "Read source files that were compiled under OLD from NEW; may repeat");
  line.repeatable("--source-dir", "DIR", add_folder,
                  "Look for source files in DIR, by ever shorter ends of their paths; may repeat");
}

}  // namespace proflens
