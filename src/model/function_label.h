// How the page, the SVG and the terminal browser show a name where room is scarce. It is the
// short_name(), in parts that give way in turn: first the place, then scopes from the outside in.
//
//   name                                         scopes          own           place
//   std::vector<int>::at(long)                   std:: vector::  at
//   <alloc::vec::Vec<T> as core::Drop>::drop     <Vec as Drop>:: drop
//   void java.util.Map.put(int)                  java. util. Map.  put
//   run()::{lambda()#1}::operator()                              all of it
//   JS:*scan /usr/lib/tsc.js:12:3                JS:             *scan         tsc.js:12:3
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace proflens {

struct FunctionLabel {
  std::vector<std::string> scopes;  // each with the sign that ends it
  std::string own;
  std::string place;  // with the sign that begins it

  std::string text() const;
  // In at most `room` letters. Only when nothing else is left is the own name cut, with "…".
  // web/src/state/names.js does the same.
  std::string fitted(size_t room) const;
};

FunctionLabel function_label(std::string_view name);

// The whole name if there is room for it, and else its label, fitted.
std::string name_within(std::string_view name, ptrdiff_t room);

}  // namespace proflens
