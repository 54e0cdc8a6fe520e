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
  SampleKeyId sample_key{};
  FrameKeyId frame_key{};
  uint32_t longest_chain = 0;
};

class ReportEntries {
 public:
  // Each entry has amounts for each event of its table.
  explicit ReportEntries(size_t event_count = 1) : event_count_(event_count) {}

  void reserve(size_t count) {
    entries_.reserve(count);
    amounts_.reserve(count * event_count_);
  }
  ReportEntryId add(const ReportEntry& entry) {
    for (size_t event_index = 0; event_index < event_count_; ++event_index) amounts_.emplace_back();
    return entries_.add(entry);
  }

  size_t size() const { return entries_.size(); }
  size_t event_count() const { return event_count_; }
  IdRange<ReportEntryId> ids() const { return entries_.ids(); }
  ReportEntry& operator[](ReportEntryId id) { return entries_[id]; }
  const ReportEntry& operator[](ReportEntryId id) const { return entries_[id]; }
  std::span<Amounts> amounts(ReportEntryId id) {
    return {&amounts_[index_of(id) * event_count_], event_count_};
  }
  std::span<const Amounts> amounts(ReportEntryId id) const {
    return {&amounts_[index_of(id) * event_count_], event_count_};
  }

 private:
  size_t event_count_;
  IdVector<ReportEntryId, ReportEntry> entries_;
  std::vector<Amounts> amounts_;
};

// In no particular order.
ReportEntries sum_entries(const ReportInput& input, std::span<const KeyedRow> rows,
                          size_t event_count);

}  // namespace proflens
