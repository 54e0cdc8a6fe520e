#include "elf/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that clashes with glibc's
#include <libiberty/demangle.h>

#include <csetjmp>
#include <cstring>

#include "base/limits.h"

namespace proflens {
namespace {

struct DemangledText {
  std::string text;
  std::jmp_buf too_long;
};

// Back references let a name of 400 bytes stand for terabytes, and libiberty cannot be told to
// stop.
void append_demangled(const char* piece, size_t size, void* target) {
  auto& result = *static_cast<DemangledText*>(target);
  if (result.text.size() + size > limits::name_bytes) std::longjmp(result.too_long, 1);
  result.text.append(piece, size);
}

// Rust goes first, since its older names are valid C++ names too. Those end in a hash.
bool demangle_into(const char* name, int options, DemangledText& result) {
  if (setjmp(result.too_long) != 0) return false;
  const bool may_be_rust = name[1] == 'R' || std::strstr(name, "17h") != nullptr;
  if (may_be_rust && rust_demangle_callback(name, options, append_demangled, &result) != 0)
    return true;
  result.text.clear();
  return cplus_demangle_v3_callback(name, options, append_demangled, &result) != 0;
}

}  // namespace

std::string demangle(std::string_view name, bool with_parameters) {
  if (!name.starts_with('_')) return std::string(name);
  constexpr std::string_view stub_suffix = "@plt";
  const bool is_stub = name.ends_with(stub_suffix);
  std::string text(name.substr(0, name.size() - (is_stub ? stub_suffix.size() : 0)));
  DemangledText plain;
  if (demangle_into(text.c_str(), with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS,
                    plain)) {
    text = std::move(plain.text);
  }
  if (is_stub) text += stub_suffix;
  return text;
}

}  // namespace proflens
