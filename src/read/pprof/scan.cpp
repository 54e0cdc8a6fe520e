#include "read/pprof/scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/cursor.h"
#include "model/pprof_fields.h"
#include "read/input_limits.h"

namespace proflens::pprof {
namespace {

bool has_expected_type(const FieldHead& head) {
  const bool has_length = head.type == WireType::length_delimited;
  if (head.number <= profile::string_table || head.number == profile::period_type)
    return has_length;
  return head.type == WireType::varint || (has_length && head.number == profile::comment);
}

// Ids of mixed lengths would make a loop over bytes mispredict on most of them.
template <class Take>
void for_each_packed(std::string_view bytes, Take take) {
  const char* next = bytes.data();
  const char* const end = bytes.end();
  while (end - next >= 4) {
    const auto word = load<uint32_t>(next, std::endian::little);
    const uint32_t stops = ~word & 0x80808080U;
    if (stops == 0) [[unlikely]] {
      take(protozero::decode_varint(&next, end));
      continue;
    }
    const uint32_t own = word & (stops ^ (stops - 1));
    take((own & 0x7fU) | ((own >> 1) & 0x3f80U) | ((own >> 2) & 0x1fc000U) |
         ((own >> 3) & 0xfe00000U));
    next += (std::countr_zero(stops) + 1) / 8;
  }
  while (next != end) take(protozero::decode_varint(&next, end));
}

// A repeated integer comes packed or one at a time.
template <class Take>
void for_each_integer(const FieldHead& head, std::string_view bytes, Take take) {
  if (head.type == WireType::varint) {
    take(head.value);
  } else if (head.type == WireType::length_delimited) {
    for_each_packed(bytes, take);
  } else {
    throw Malformed("a list of integers has the wrong wire type");
  }
}

class Scanner {
 public:
  Scanner(Input& input, bool with_labels) : input_(input), with_labels_(with_labels) {
    if (auto content = input.take_if_in_memory()) {
      unread_ = scan_.memory.emplace_back(*std::move(content));
      ended_ = is_kept_whole_ = true;
      reserve_tables(unread_.size());
    }
  }

  Scan run() && {
    try {
      do take_short_messages();
      while (next_field());
    } catch (const protozero::exception&) {
      throw Error::at_offset(input_.name(), offset_, "a protobuf field is cut short or damaged");
    } catch (const Malformed& problem) {
      throw Error::at_offset(input_.name(), offset_, problem.what());
    }
    scan_.stacks.drop_index();
    return std::move(scan_);
  }

 private:
  static constexpr size_t longest_field_head = 20;
  static constexpr size_t block_bytes = size_t{64} << 10;

  // Spares their growing, which shows when small files are read by the thousand.
  void reserve_tables(size_t file_bytes) {
    constexpr size_t short_entry_bytes = 16;
    constexpr size_t bytes_per_sample = 128;
    for (const auto table : {profile::location, profile::function, profile::string_table}) {
      scan_.messages[table].reserve(file_bytes / short_entry_bytes);
    }
    scan_.first_named_at.reserve(file_bytes / short_entry_bytes);
    scan_.location_ids.reserve(file_bytes / short_entry_bytes);
    scan_.samples.reserve(file_bytes / bytes_per_sample);
    scan_.stacks.reserve(file_bytes / bytes_per_sample);
  }

  // The buffer grows as bytes arrive, so that a false length costs no memory.
  void want(uint64_t size) {
    while (unread_.size() < size && !ended_) {
      const size_t kept = unread_.size();
      if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
      buffer_.resize(std::max({buffer_.size(), block_bytes, 2 * kept}));
      const size_t added = input_.read(std::span(buffer_).subspan(kept));
      ended_ = kept + added < buffer_.size();
      unread_ = {buffer_.data(), kept + added};
    }
  }

  // A shortcut for nearly all of the tables, whose entries have a key and a length of a byte each.
  void take_short_messages() {
    const char* next = unread_.data();
    const char* const end = next + std::min(unread_.size(), limits::whole_input_bytes - offset_);
    while (end - next >= 2) {
      const auto key = static_cast<uint8_t>(next[0]);
      const auto size = static_cast<uint8_t>(next[1]);
      const size_t number = key >> 3;
      if (WireType{key & 7U} != WireType::length_delimited || number < profile::location ||
          number > profile::string_table || size >= 0x80 || size > end - next - 2) {
        break;
      }
      add_message(number, {next + 2, size});
      next += 2 + size;
      offset_ += 2 + size;
    }
    unread_.remove_prefix(next - unread_.data());
  }

  bool next_field() {
    if (unread_.size() < longest_field_head) want(longest_field_head);
    if (unread_.empty()) return false;
    const size_t before = unread_.size();
    const FieldHead head = take_field_head(unread_);
    const uint64_t start = offset_ + (before - unread_.size());
    if (head.size > limits::whole_input_bytes || start + head.size > limits::whole_input_bytes) {
      throw Malformed(
          fmt::format("a field ends past the limit of {} GiB", limits::whole_input_bytes >> 30));
    }
    if (head.number == profile::string_table && head.size > limits::name_bytes) {
      throw Malformed(name_too_long());
    }
    if (unread_.size() < head.size) want(head.size);
    if (unread_.size() < head.size) throw Malformed("the file is cut short");
    if (head.number <= profile::doc_url) add_field(head, unread_.substr(0, head.size));
    unread_.remove_prefix(head.size);
    offset_ = start + head.size;
    return true;
  }

  void add_field(const FieldHead& head, std::string_view bytes) {
    if (!has_expected_type(head)) {
      throw Malformed(fmt::format("field {} has the wrong wire type", head.number));
    }
    if (head.number == profile::sample) {
      add_sample(bytes);
    } else if (head.number == profile::comment) {
      for_each_integer(head, bytes, [&](uint64_t text) { scan_.comments.push_back(text); });
    } else if (head.type == WireType::varint) {
      scan_.numbers[head.number] = head.value;
    } else {
      add_message(head.number, bytes);
    }
  }

  void add_message(size_t number, std::string_view bytes) {
    scan_.messages[number].emplace_back((is_kept_whole_ ? bytes : keep(bytes)).data(),
                                        static_cast<uint32_t>(bytes.size()),
                                        static_cast<uint32_t>(offset_));
  }

  std::string_view keep(std::string_view bytes) {
    auto& chunks = scan_.memory;
    if (chunks.empty() || chunks.back().capacity() - chunks.back().size() < bytes.size()) {
      chunks.emplace_back().reserve(std::max(block_bytes, bytes.size()));
    }
    const size_t start = chunks.back().size();
    return std::string_view(chunks.back().append(bytes)).substr(start);
  }

  [[gnu::noinline]] LocationId new_location() {
    scan_.first_named_at.push_back(static_cast<uint32_t>(offset_));
    return id_at<LocationId>(scan_.first_named_at.size() - 1);
  }

  void add_sample(std::string_view rest) {
    values_.clear();
    labels_.clear();
    size_t depth = 0;
    while (!rest.empty()) {
      const char* const field_start = rest.data();
      const FieldHead head = take_field_head(rest);
      const std::string_view bytes = take_field_body(rest, head);
      if (head.number == sample::location_id) {
        if (bytes.size() / protozero::max_varint_length > limits::stack_depth) {
          throw Malformed(stack_too_deep());
        }
        stack_.resize(std::max(stack_.size(), depth + bytes.size() + 1));
        LocationId* next = &stack_[depth];
        for_each_integer(head, bytes, [&](uint64_t id) __attribute__((always_inline)) {
          LocationId& location = scan_.location_ids[id];
          if (location == no_id<LocationId>) [[unlikely]]
            location = new_location();
          *next++ = location;
        });
        depth = next - stack_.data();
        if (depth > limits::stack_depth) throw Malformed(stack_too_deep());
      } else if (head.number == sample::value) {
        for_each_integer(head, bytes,
                         [&](uint64_t value) { values_.push_back(static_cast<Weight>(value)); });
      } else if (head.number == sample::label && with_labels_) {
        labels_.append(field_start, rest.data());
      }
    }
    if (scan_.samples.empty()) scan_.values.resize(values_.size());
    if (values_.size() != scan_.values.size()) {
      throw Malformed(fmt::format("a sample has {} values, and those before it have {}",
                                  values_.size(), scan_.values.size()));
    }
    for (size_t type = 0; type < values_.size(); ++type)
      scan_.values[type].push_back(values_[type]);
    scan_.samples.push_back({scan_.stacks.intern({stack_.data(), depth}),
                             labels_.empty() ? StringId{} : scan_.labels.intern(labels_)});
  }

  Input& input_;
  bool with_labels_;
  bool ended_ = false;
  bool is_kept_whole_ = false;
  std::string buffer_;
  std::string_view unread_;
  uint64_t offset_ = 0;  // of the field being read
  std::vector<LocationId> stack_;
  std::vector<Weight> values_;
  std::string labels_;
  Scan scan_;
};

}  // namespace

Scan scan_profile(Input& input, bool with_labels) { return Scanner(input, with_labels).run(); }

bool begins_like_profile(std::string_view head) {
  // Text can pass for a few fields, but it has neither an empty string's length nor an id's key.
  if (head.find('\0') == std::string_view::npos && head.find('\x08') == std::string_view::npos) {
    return false;
  }
  constexpr size_t enough_fields = 3;
  size_t fields = 0;
  // A later version of the format may add fields. They prove nothing, so more must follow them.
  size_t unknown_fields = 0;
  try {
    while (fields < enough_fields && unknown_fields <= enough_fields && !head.empty()) {
      const FieldHead field = take_field_head(head);
      const bool is_known = field.number <= profile::doc_url;
      if (is_known && !has_expected_type(field)) return false;
      if (field.size > head.size()) {
        if (!is_known) return false;
        break;
      }
      head.remove_prefix(field.size);
      ++(is_known ? fields : unknown_fields);
    }
  } catch (const Malformed&) {
    return false;
  } catch (const protozero::exception&) {
    return fields > 1 && unknown_fields == 0;
  }
  return fields >= (unknown_fields == 0 ? 1 : enough_fields);
}

}  // namespace proflens::pprof
