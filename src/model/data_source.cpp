#include "model/data_source.h"

#include <array>
#include <initializer_list>
#include <string_view>

namespace proflens {
namespace {

void append_alternative(std::string& text, std::string_view name) {
  text.append(text.empty() ? "" : " or ").append(name);
}

// `names` has one for each bit, lowest first.
std::string alternatives(uint64_t bits, std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) {
    if ((bits & 1) != 0) append_alternative(text, name);
    bits >>= 1;
  }
  return text;
}

std::string with_outcome(const std::string& places, bool is_hit, bool is_miss) {
  return (places.empty() ? "N/A" : places) + (is_hit ? " hit" : "") + (is_miss ? " miss" : "");
}

}  // namespace

std::string DataSource::operation_text() const {
  const std::string text = alternatives(field(1, 4), {"LOAD", "STORE", "PFETCH", "EXEC"});
  if (bit(0)) return "N/A";
  return text.empty() ? "No" : text;
}

// Newer kernels state the level twice, as a bit and as a number, of which the number says more.
std::string DataSource::level_text() const {
  static constexpr std::array<std::string_view, 16> numbered{
      "",     "L1",       "L2",  "L3",  "L4",        "L2 MHB",  "Memory-side Cache",
      "L0",   "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
      "PMEM", ""};
  static constexpr std::array<std::string_view, 8> hops{
      "", "core, same node ", "node, same socket ", "socket, same board ", "board "};
  std::string place(numbered[field(33, 4)]);
  if (place.empty()) {
    place = alternatives(field(5, 1), {"N/A"});
    const std::string named =
        alternatives(field(8, 11), {"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
                                    "Remote RAM (2 hops)", "Remote Cache (1 hop)",
                                    "Remote Cache (2 hops)", "I/O", "Uncached"});
    if (!named.empty()) place = named;
  } else {
    place.insert(0, hops[field(43, 3)]).insert(0, bit(37) ? "Remote " : "");
  }
  return with_outcome(place, bit(6), bit(7));
}

std::string DataSource::snoop_text() const {
  const std::string text = alternatives(field(19, 5) | field(38, 2) << 5,
                                        {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"});
  return text.empty() ? "N/A" : text;
}

std::string DataSource::tlb_text() const {
  return with_outcome(alternatives(field(29, 4), {"L1", "L2", "Walker", "Fault"}), bit(27),
                      bit(28));
}

std::string DataSource::lock_text() const {
  if (bit(24)) return "N/A";
  return is_locked() ? "Yes" : "No";
}

std::string DataSource::blocked_text() const {
  if (bit(40) || field(41, 2) == 0) return " N/A";
  return std::string(bit(41) ? " Data" : "") + (bit(42) ? " Addr" : "");
}

std::string page_size_text(uint64_t bytes) {
  if (bytes == 0) return "N/A";
  size_t unit = 0;
  for (; unit < 3 && bytes >= 1024; ++unit) bytes /= 1024;
  return std::to_string(bytes) + "BKMG"[unit];
}

}  // namespace proflens
