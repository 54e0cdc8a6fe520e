#include "model/short_name.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace proflens {
namespace {

TEST(ShortName, FoldsTemplateArgumentsAndParameters) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"std::vector<int, std::allocator<int> >::at(unsigned long) const", "std::vector::at"},
      {"std::pair<int, int> ns::make<int>(int&&)", "ns::make"},
      {"(anonymous namespace)::Bar<(1>2)>::run(void (*)(int))", "(anonymous namespace)::Bar::run"},
      {"Stream& operator<< <char>(Stream&, char)", "operator<<"},
      {"Less<int>::operator()(int, int) const", "Less::operator()"},
      {"Key::operator<(Key const&)", "Key::operator<"},
      {"Ptr<A>::operator->()", "Ptr::operator->"},
      {"operator new[](unsigned long)", "operator new[]"},
      {"run(int)::{lambda(char)#1}::operator()(char) const", "run::{lambda#1}::operator()"},
      {"<alloc::vec::Vec<T> as core::ops::Drop>::drop",
       "<alloc::vec::Vec as core::ops::Drop>::drop"},
      {"core::mem::swap::<fn() -> u8>", "core::mem::swap"},
      {"java.lang.Thread.run(java.lang.Runnable)", "java.lang.Thread.run"},
      {"void java.util.HashMap.resize(int)", "java.util.HashMap.resize"},
      {"java.lang.String[] app.Main$1.split(char[], long)", "app.Main$1.split"},
      {"void app.Main.<init>()", "app.Main.<init>"},
      {"int app.Main$$Lambda$1/0x0800c0.applyAsInt(int)", "app.Main$$Lambda$1/0x0800c0.applyAsInt"},
      {"<std::sys::Thread>::new::thread_start", "<std::sys::Thread>::new::thread_start"},
      {"slices.Sort[go.shape.[]int,go.shape.int]", "slices.Sort"}};
  for (const auto& [name, expected] : cases) EXPECT_EQ(short_name(name), expected);
}

TEST(ShortName, KeepsBracketsThatBelongToTheName) {
  for (const char* name :
       {"runtime.(*bmap).overflow", "Thread.<init>", "Thread::<init>", "<module>",
        "(garbage collector)", "[libc.so.6]", "cut<int, lo", "tcp_ack_[k]", "work (app.py:12)"}) {
    EXPECT_EQ(short_name(name), name);
  }
}

TEST(ShortName, NeverGrowsOrEmptiesAName) {
  EXPECT_TRUE(rc::check([] {
    const auto letter = rc::gen::elementOf(std::string("ab:<>()[] -"));
    const std::string name = "f" + *rc::gen::container<std::string>(letter);
    RC_ASSERT(!short_name(name).empty());
    RC_ASSERT(short_name(name).size() <= name.size());
  }));
}

}  // namespace
}  // namespace proflens
