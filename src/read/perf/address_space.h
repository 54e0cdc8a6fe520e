// A sample must be looked up in the mappings of its own moment, while later records go on changing
// them. So each change makes a new version, and cuts what it covers out of its neighbours:
//
//   version 1    [0x1000, 0x4000) a.so
//   version 2    [0x1000, 0x2000) a.so   [0x2000, 0x3000) b.so   [0x3000, 0x4000) a.so
//
// Both pieces of a.so point at its whole mapping, so their file offsets stay right.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/arena.h"
#include "model/module.h"

namespace proflens {

struct MappedModule {
  const Module module;
  const ModuleId id;
  // Set by the worker that first meets it in a sample, and so loads its symbols.
  mutable std::atomic<bool> claimed = false;
};

// A mapping as workers see it. It never changes or moves.
struct MemoryMapping {
  MappingId id;
  Mapping mapping;
  const MappedModule* module;
  // The earliest region that differs from this one only in where it starts.
  const MemoryMapping* first_alike;
};

// What was mapped where at one moment. An immutable treap: a change shares most of its nodes with
// the space before, so a fork costs nothing and workers read old versions without a lock.
class AddressSpace {
 public:
  AddressSpace() = default;

  const MemoryMapping* find(uint64_t address) const {
    const Node* node = node_at(address);
    return node != nullptr ? node->region : nullptr;
  }
  // The part of a region that lies at an address, or else nearest below it.
  struct Piece {
    uint64_t start = 0;
    uint64_t end = 0;
    const MemoryMapping* region = nullptr;  // null if there is none
  };
  Piece piece_at_or_below(uint64_t address) const {
    Piece nearest;
    for (const Node* node = root_; node != nullptr;) {
      if (node->start <= address) nearest = {node->start, node->end, node->region};
      node = address < node->start ? node->lower : node->higher;
    }
    return nearest;
  }

  // This space with `region` over whatever was in [start, end). A null region unmaps.
  AddressSpace with(uint64_t start, uint64_t end, const MemoryMapping* region, Arena& arena) const;

  bool operator==(const AddressSpace&) const = default;

 private:
  struct Node {
    uint64_t start;
    uint64_t end;
    const MemoryMapping* region;
    const Node* lower;
    const Node* higher;
  };
  struct Editor;

  explicit AddressSpace(const Node* root) : root_(root) {}
  const Node* node_at(uint64_t address) const {
    const Node* node = root_;
    while (node != nullptr && address - node->start >= node->end - node->start) {
      node = address < node->start ? node->lower : node->higher;
    }
    return node;
  }

  const Node* root_ = nullptr;
};

}  // namespace proflens
