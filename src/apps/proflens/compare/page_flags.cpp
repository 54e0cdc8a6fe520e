#include "apps/proflens/compare/page_flags.h"

#include "base/error.h"
#include "io/output.h"

namespace proflens {

void add_html_flag(CommandLine& line, std::string& path, const std::string& help) {
  const auto set_path = [&path](const std::string& value) {
    if (value.empty() || value == "-") throw UsageError("name a file for the page");
    path = value;
  };
  line.option("--html", "FILE", set_path, help);
}

void save_page(const std::string& path, std::string_view text) {
  Output out = Output::open(path);
  out.write(text);
  out.commit();
}

}  // namespace proflens
