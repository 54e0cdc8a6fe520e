#include "views/classic/kernel_counters.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "base/cursor.h"
#include "io/file.h"
#include "io/output.h"

namespace proflens {
namespace {

std::string written_by_reset(std::optional<int32_t> multiplier) {
  const std::string path = testing::TempDir() + "proflens-profile-" + std::to_string(getpid());
  Output::open(path).commit();
  reset_kernel_counters(path, multiplier);
  const File placeholder = File::open(path);
  std::filesystem::remove(path);
  return placeholder.read_all();
}

TEST(KernelCounters, ResetIsOneByteSoThatTheMultiplierStays) {
  EXPECT_EQ(written_by_reset(std::nullopt), std::string(1, '\0'));
}

TEST(KernelCounters, MultiplierIsANativeInt) {
  const std::string bytes = written_by_reset(20);
  ASSERT_EQ(bytes.size(), 4);
  EXPECT_EQ(load<uint32_t>(bytes.data()), 20);
}

TEST(KernelCounters, MissingFileIsNotCreated) {
  const std::string path = testing::TempDir() + "proflens-no-such-profile";
  EXPECT_THROW(reset_kernel_counters(path, std::nullopt), Error);
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace proflens
