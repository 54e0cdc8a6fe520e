#include "views/flame/flame_label.h"

#include <algorithm>
#include <cctype>

namespace proflens {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// "a::b::f" gives "b::f", and "net/http.Get" gives "http.Get". Empty if there is no scope.
std::string_view without_outer_scope(std::string_view label) {
  const size_t colons = label.find("::");
  if (colons != std::string_view::npos) return label.substr(colons + 2);
  const auto in_folder = [](char c) { return is_word_letter(c) || c == '.' || c == '-'; };
  const size_t end = std::ranges::find_if_not(label, in_folder) - label.begin();
  const bool is_folder =
      end > 0 && end + 1 < label.size() && label[end] == '/' && is_word_letter(label[end + 1]);
  return is_folder ? label.substr(end + 1) : "";
}

}  // namespace

std::string_view without_spare_scopes(std::string_view label, size_t room) {
  while (label.size() > room) {
    const std::string_view shorter = without_outer_scope(label);
    if (shorter.empty()) break;
    label = shorter;
  }
  return label;
}

}  // namespace proflens
