#pragma once

#include <vector>

#include "views/report/input.h"

namespace proflens {

struct Amounts {
  Weight children = 0;
  Weight self = 0;
  Weight system = 0;
  Weight user = 0;
  Weight samples = 0;

  void add(const Amounts& other) {
    add_weight(children, other.children);
    add_weight(self, other.self);
    add_weight(system, other.system);
    add_weight(user, other.user);
    add_weight(samples, other.samples);
  }
  Weight of(ReportField field) const {
    switch (field) {
      case ReportField::children: return children;
      case ReportField::system: return system;
      case ReportField::user: return user;
      case ReportField::samples: return samples;
      default: return self;
    }
  }
};

enum class ReportEntryId : uint32_t {};

// A row of the report.
struct ReportEntry {
  FrameOccurrence occurrence;  // the earliest
  ScopeId scope{};
  PlaceId place{};
  uint32_t longest_chain = 0;
};

class ReportEntries {
 public:
  // Each entry has amounts for each member, that is, for each event of its table.
  explicit ReportEntries(size_t members = 1) : members_(members) {}

  void reserve(size_t count) {
    entries_.reserve(count);
    amounts_.reserve(count * members_);
  }
  ReportEntryId add(const ReportEntry& entry) {
    for (size_t member = 0; member < members_; ++member) amounts_.emplace_back();
    return entries_.add(entry);
  }

  size_t size() const { return entries_.size(); }
  size_t members() const { return members_; }
  IdRange<ReportEntryId> ids() const { return entries_.ids(); }
  ReportEntry& operator[](ReportEntryId id) { return entries_[id]; }
  const ReportEntry& operator[](ReportEntryId id) const { return entries_[id]; }
  std::span<Amounts> amounts(ReportEntryId id) {
    return {&amounts_[index_of(id) * members_], members_};
  }
  std::span<const Amounts> amounts(ReportEntryId id) const {
    return {&amounts_[index_of(id) * members_], members_};
  }

 private:
  size_t members_;
  IdVector<ReportEntryId, ReportEntry> entries_;
  std::vector<Amounts> amounts_;
};

// In no particular order.
ReportEntries sum_entries(const ReportInput& input, std::span<const ScopedRow> rows,
                          size_t members);

}  // namespace proflens
