#include "elf/symbol_list.h"

#include <gtest/gtest.h>

#include <cctype>
#include <string>

#include "base/error.h"

namespace proflens {
namespace {

TEST(Kallsyms, EveryByteInAnAddressIsReadAsStrtoullDoes) {
  for (size_t place = 0; place < 16; ++place) {
    for (int byte = '!'; byte < 256; ++byte) {
      std::string line = "f09a8b7c6d5e4321 T name\n";
      line[place] = static_cast<char>(byte);
      if (std::isxdigit(byte) == 0) {
        EXPECT_THROW(kallsyms_symbols(line, "", "kallsyms"), Error) << line;
      } else {
        EXPECT_EQ(kallsyms_symbols(line, "", "kallsyms").at(0).start,
                  std::stoull(line, nullptr, 16));
      }
    }
  }
}

}  // namespace
}  // namespace proflens
