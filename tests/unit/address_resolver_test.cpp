#include "read/perf/address_resolver.h"

#include <gtest/gtest.h>

#include <random>

#include "io/file.h"
#include "unit/elf_image.h"
#include "unit/tracked_recording.h"

namespace proflens {
namespace {

constexpr FrameRole as_sampled{.mode = CpuMode::user};
constexpr FrameRole as_caller{.mode = CpuMode::user, .is_return = true};

// Two programs with functions of one size each. Processes 1 and 2 have the first at different
// addresses, and process 3 has the second where process 1 has the first.
class Resolving : public testing::Test, public TrackedRecording {
 protected:
  static constexpr uint64_t function_count = 100;
  static constexpr uint64_t first_size = 300;
  static constexpr uint64_t second_size = 50;
  static constexpr uint64_t base = 0x5000'0000;
  static constexpr uint64_t other_base = 0x7000'0000;

  Resolving() {
    const auto text_at = [](uint64_t start) {
      return Region{start, ElfImage::text_size, ElfImage::text_offset};
    };
    mmap(0, {1}, text_at(base), first_.path());
    mmap(0, {2}, text_at(other_base), first_.path());
    mmap(0, {3}, text_at(base), second_.path());
  }

  LocationId locate(int32_t pid, uint64_t address, FrameRole role = as_sampled) {
    if (!resolver_) resolver_ = std::make_unique<AddressResolver>(locations_, binaries_, options);
    resolver_->enter(state_at(1, {pid}));
    return resolver_->locate(address, role);
  }
  std::vector<Location> locations_of(const std::vector<LocationId>& ids) const {
    Profile profile;
    const auto renumbered = locations_.copy_to(profile);
    std::vector<Location> found;
    found.reserve(ids.size());
    for (const LocationId id : ids) found.push_back(profile.locations[renumbered[id]]);
    return found;
  }
  Location location_of(LocationId id) const { return locations_of({id}).front(); }

  ReadOptions options{.addresses = false};

 private:
  static std::string program(uint64_t function_size) {
    ElfImage image;
    for (uint64_t index = 0; index < function_count; ++index) {
      image.functions.push_back({"f" + std::to_string(index),
                                 ElfImage::text_address + (index * function_size), function_size});
    }
    return image.bytes();
  }

  ScratchCopy first_{program(first_size)};
  ScratchCopy second_{program(second_size)};
  Diagnostics diagnostics_;
  BinaryStore binaries_{{}, diagnostics_};
  SharedLocations locations_;
  std::unique_ptr<AddressResolver> resolver_;
};

TEST_F(Resolving, AllAddressesOfAFunctionAreOneLocationInAllProcesses) {
  const LocationId second_function = locate(1, base + 300);
  EXPECT_EQ(locate(1, base + 599), second_function);
  EXPECT_EQ(locate(1, base + 400, as_caller), second_function);
  EXPECT_EQ(locate(2, other_base + 450), second_function);
  EXPECT_NE(locate(1, base + 299), second_function);
  EXPECT_NE(locate(1, base + 600), second_function);
  EXPECT_NE(locate(3, base + 300), second_function);
}

// The oracle divides by the functions' size, and has no cache.
TEST_F(Resolving, TheCacheNeverAnswersForAnotherFunctionOrProcess) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): results must repeat
  std::vector<LocationId> ids;
  std::vector<uint64_t> starts;
  for (int turn = 0; turn < 20'000; ++turn) {
    const auto pid = static_cast<int32_t>(1 + (random() % 3));
    const uint64_t size = pid == 3 ? second_size : first_size;
    const uint64_t offset = random() % (function_count * size);
    ids.push_back(locate(pid, (pid == 2 ? other_base : base) + offset));
    starts.push_back(base + (offset / size * size));
  }
  const std::vector<Location> found = locations_of(ids);
  for (size_t turn = 0; turn < found.size(); ++turn) ASSERT_EQ(found[turn].address, starts[turn]);
}

TEST_F(Resolving, AViewByLinesKeepsEveryAddress) {
  options.lines = true;
  EXPECT_EQ(location_of(locate(2, other_base + 301)).address, other_base + 301);
  EXPECT_FALSE(location_of(locate(1, base + 302)).is_return);
  EXPECT_TRUE(location_of(locate(1, base + 302, as_caller)).is_return);
}

TEST_F(Resolving, AViewByAddressesMayDoWithoutThoseOfCallers) {
  options.addresses = true;
  options.caller_addresses = false;
  EXPECT_EQ(location_of(locate(1, base + 310)).address, base + 310);
  EXPECT_EQ(location_of(locate(1, base + 310, as_caller)).address, base + 300);
}

TEST_F(Resolving, AnAddressOutsideEveryFunctionStaysAsItWas) {
  const uint64_t past_the_last = other_base + (function_count * first_size);
  const Location unnamed = location_of(locate(2, past_the_last));
  EXPECT_EQ(unnamed.address, past_the_last);
  EXPECT_NE(unnamed.mapping, unknown_mapping);
  const Location unmapped = location_of(locate(1, past_the_last));
  EXPECT_EQ(unmapped.address, past_the_last);
  EXPECT_EQ(unmapped.mapping, unknown_mapping);
  EXPECT_EQ(location_of(locate(1, base, {.mode = CpuMode::kernel})).mapping, unknown_mapping);
}

}  // namespace
}  // namespace proflens
