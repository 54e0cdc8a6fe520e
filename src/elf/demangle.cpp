#include "elf/demangle.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that clashes with glibc's
#include <libiberty/demangle.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>

#include "base/limits.h"
#include "base/text.h"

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

bool is_ocaml_name(std::string_view name) {
  return name.starts_with("caml") && name.size() > 4 && name[4] >= 'A' && name[4] <= 'Z';
}

// "camlStdlib__$40_123" is "Stdlib.@_123".
std::string demangle_ocaml(std::string_view name) {
  std::string text;
  for (name.remove_prefix(4); !name.empty();) {
    const auto escaped = name.size() >= 3 && name[0] == '$'
                             ? parse_integer<uint8_t>(name.substr(1, 2), 16)
                             : std::nullopt;
    if (escaped) {
      text += static_cast<char>(*escaped);
      name.remove_prefix(3);
    } else if (name.starts_with("__")) {
      text += '.';
      name.remove_prefix(2);
    } else {
      text += name[0];
      name.remove_prefix(1);
    }
  }
  return text;
}

std::string without_blanks(std::string_view text) {
  std::string rest(text);
  std::erase(rest, ' ');
  return rest;
}

}  // namespace

bool take_java_type(std::string_view& descriptors, std::string& text) {
  const size_t dimensions = descriptors.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return false;
  const char letter = descriptors[dimensions];
  descriptors.remove_prefix(dimensions + 1);
  switch (letter) {
    case 'B': text += "byte"; break;
    case 'C': text += "char"; break;
    case 'D': text += "double"; break;
    case 'F': text += "float"; break;
    case 'I': text += "int"; break;
    case 'J': text += "long"; break;
    case 'S': text += "short"; break;
    case 'Z': text += "boolean"; break;
    case 'L': {
      const size_t end = descriptors.find(';');
      if (end == std::string_view::npos) return false;
      std::ranges::replace_copy(descriptors.substr(0, end), std::back_inserter(text), '/', '.');
      descriptors.remove_prefix(end + 1);
      break;
    }
    default: return false;
  }
  for (size_t left = dimensions; left > 0; --left) text += "[]";
  return true;
}

std::string demangle_java(std::string_view name) {
  std::string text;
  std::string_view rest = name;
  if (!name.starts_with('L') || !take_java_type(rest, text)) return std::string(name);
  const size_t parameters = rest.find('(');
  if (parameters == std::string_view::npos) return std::string(name);
  text.append(".").append(rest.substr(0, parameters + 1));
  for (rest.remove_prefix(parameters + 1); !rest.starts_with(')');) {
    if (!text.ends_with('(')) text += ", ";
    if (!take_java_type(rest, text)) return std::string(name);
  }
  return text + ')';
}

bool is_name_with_parameters(std::string_view typed, std::string_view name,
                             std::string_view system_name) {
  const size_t start = typed.find(name);
  if (start == std::string_view::npos || !typed.substr(start + name.size()).starts_with('('))
    return false;
  // A template has its return type first.
  if (!system_name.starts_with("_Z")) return start == 0 || typed[start - 1] == ' ';
  const std::string full = without_blanks(demangle(system_name, true));
  const std::string wanted = without_blanks(typed);
  return full == wanted || full.starts_with(wanted + "[clone");
}

std::string demangle(std::string_view name, bool with_parameters) {
  if (is_ocaml_name(name)) return demangle_ocaml(name);
  if (!name.starts_with('_')) return demangle_java(name);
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
