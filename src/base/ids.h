#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// An id is an `enum class Name : uint32_t {}`, so that one table's ids cannot index another.
namespace proflens {

template <class Id>
constexpr size_t index_of(Id id) {
  return static_cast<size_t>(id);
}

template <class Id>
constexpr Id id_at(size_t index) {
  return static_cast<Id>(index);
}

template <class Id>
inline constexpr Id no_id = static_cast<Id>(UINT32_MAX);

// The ids below a count, for range-based loops.
template <class Id>
struct IdRange {
  struct Iterator {
    size_t index;
    Id operator*() const { return id_at<Id>(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  size_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

// A vector that is indexed by one kind of id.
template <class Id, class T>
class IdVector : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::Base;

  decltype(auto) operator[](Id id) { return Base::operator[](index_of(id)); }
  decltype(auto) operator[](Id id) const { return Base::operator[](index_of(id)); }
  Id add(T value) {
    Base::push_back(std::move(value));
    return id_at<Id>(Base::size() - 1);
  }
  IdRange<Id> ids() const { return {Base::size()}; }
};

}  // namespace proflens
