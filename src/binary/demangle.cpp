#include "binary/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that clashes with glibc's
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>

namespace proflens {

std::string demangle(std::string_view name, bool with_parameters) {
  constexpr std::string_view stub_suffix = "@plt";
  const bool is_stub = name.ends_with(stub_suffix);
  std::string text(name.substr(0, name.size() - (is_stub ? stub_suffix.size() : 0)));
  // Most names in C and the kernel. C++ and Rust both begin with an underscore.
  if (!name.starts_with('_')) return std::string(name);
  const std::unique_ptr<char, decltype(&std::free)> plain(
      cplus_demangle(text.c_str(), with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS),
      std::free);
  if (plain) text = plain.get();
  if (is_stub) text += stub_suffix;
  return text;
}

}  // namespace proflens
