#include "perf_data/stack_trimmer.h"

#include <gtest/gtest.h>

#include "unit/bytes.h"

namespace proflens {
namespace {

constexpr uint64_t sampled_ip = 0x401000;
constexpr uint64_t closing_weight = 77;

Attribute copying_stacks() {
  Attribute attribute;
  attribute.set({SampleField::ip, SampleField::user_stack, SampleField::weight});
  return attribute;
}

std::optional<StackTrimmer> trimmer_for(std::initializer_list<Attribute> attributes) {
  PerfHeader header;
  for (const Attribute& attribute : attributes)
    header.add_event(attribute, Cursor("", std::endian::native, ""));
  return StackTrimmer::for_events(header);
}

std::string record_of(RecordType type, const std::string& body) {
  return bytes_of(type, uint16_t{0}, static_cast<uint16_t>(record_header_bytes + body.size())) +
         body;
}

std::string sample_with_copy(uint64_t size, uint64_t used) {
  const std::string copy =
      std::string(std::min(used, size), 'u').append(size - std::min(used, size), '-');
  return record_of(RecordType::sample,
                   bytes_of(sampled_ip, size) + copy + bytes_of(used, closing_weight));
}

std::string trimmed(std::string records) {
  if (const auto trimmer = trimmer_for({copying_stacks()})) records.resize(trimmer->trim(records));
  return records;
}

TEST(StackTrimmer, LeavesTheUsedBytesAndOneWordMore) {
  const std::string other = record_of(RecordType::comm, std::string(24, 'c'));
  const std::string unfinished = sample_with_copy(800, 8).substr(0, 500);
  EXPECT_EQ(trimmed(sample_with_copy(800, 40) + other + sample_with_copy(800, 0) +
                    sample_with_copy(800, 43) + unfinished),
            sample_with_copy(48, 40) + other + sample_with_copy(8, 0) + sample_with_copy(56, 43) +
                unfinished);
}

TEST(StackTrimmer, LeavesFullAndDamagedCopiesAlone) {
  for (const uint64_t used : {792, 800, 808})
    EXPECT_EQ(trimmed(sample_with_copy(800, used)), sample_with_copy(800, used));
}

TEST(StackTrimmer, StopsAtANewEvent) {
  const std::string records =
      record_of(RecordType::attribute, std::string(64, '\0')) + sample_with_copy(800, 8);
  EXPECT_EQ(trimmed(records), records);
}

TEST(StackTrimmer, IsOnlyForEventsWithOneLayout) {
  Attribute with_time = copying_stacks();
  with_time.set({SampleField::time});
  const Attribute dummy{.type = 1, .config = 9};
  EXPECT_TRUE(trimmer_for({dummy, copying_stacks(), copying_stacks()}));
  EXPECT_FALSE(trimmer_for({copying_stacks(), with_time}));
  EXPECT_FALSE(trimmer_for({Attribute{}}));
}

}  // namespace
}  // namespace proflens
