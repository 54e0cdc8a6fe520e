#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace proflens {

// Counts a long piece of work for the front end, which hears of it once it has taken a second.
// For one thread at a time.
class Progress {
 public:
  enum class Unit : uint8_t { bytes, items };
  struct State {
    std::string label;
    Unit unit;
    std::optional<uint64_t> total;
    uint64_t done = 0;
  };
  // Called up to ten times a second, and with null when the work has ended.
  using Observer = void (*)(const State* state);

  // Call it before any work starts.
  static void observe(Observer observer);

  Progress(std::string label, Unit unit, std::optional<uint64_t> total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(uint64_t amount);

 private:
  State state_;
  int64_t next_update_ms_;
};

}  // namespace proflens
