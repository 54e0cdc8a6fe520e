#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace proflens {

// A line on standard error, if that is a terminal, once the work has taken a second.
// It is erased when the work ends. For one thread at a time.
class Progress {
 public:
  enum class Unit : uint8_t { bytes, items };

  Progress(std::string label, Unit unit, std::optional<uint64_t> total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(uint64_t amount);
  // Makes way for a message. The line comes back with the next advance.
  static void erase();

 private:
  std::string label_;
  std::optional<uint64_t> total_;
  uint64_t done_ = 0;
  int64_t next_update_ms_;
  Unit unit_;
  bool on_terminal_;
};

}  // namespace proflens
