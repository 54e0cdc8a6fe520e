#include "read/jfr/java_names.h"

#include <algorithm>

#include "elf/demangle.h"

namespace proflens::jfr {
namespace {

std::string plain_class_name(std::string_view internal) {
  constexpr std::string_view lambda = "$$Lambda";
  if (const size_t at = internal.find(lambda); at != std::string_view::npos) {
    internal = internal.substr(0, at + lambda.size());
  }
  std::string name(internal);
  std::ranges::replace(name, '/', '.');
  // No part of a Java name starts with a digit, so such a part is an address or a hash.
  for (size_t at = 1; at < name.size(); ++at) {
    const bool begins_part = name[at - 1] == '.' || name[at - 1] == '+';
    if (begins_part && name[at] >= '0' && name[at] <= '9') name.resize(at - 1);
  }
  return name;
}

// Removes one type from the front of a descriptor, or all of a damaged one.
std::string take_type(std::string_view& descriptor) {
  std::string type;
  if (!take_java_type(descriptor, type)) descriptor = {};
  const size_t brackets = std::min(type.find('['), type.size());
  return plain_class_name(type.substr(0, brackets)) + type.substr(brackets);
}

}  // namespace

std::string class_name(std::string_view internal) {
  return internal.starts_with('[') ? take_type(internal) : plain_class_name(internal);
}

std::string source_file_of(std::string_view class_name) {
  std::string path(class_name.substr(0, class_name.find('$', class_name.rfind('.') + 2)));
  std::ranges::replace(path, '.', '/');
  return path.empty() ? path : path + ".java";
}

std::string parameter_list(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return "";
  descriptor = descriptor.substr(1, descriptor.find(')') - 1);
  std::string list = "(";
  while (!descriptor.empty()) {
    const std::string type = take_type(descriptor);
    list += (list.size() > 1 ? ", " : "") + type.substr(type.rfind('.') + 1);
  }
  return list + ')';
}

}  // namespace proflens::jfr
