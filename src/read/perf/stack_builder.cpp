#include "read/perf/stack_builder.h"

#include <algorithm>

#include "base/common_bytes.h"

namespace proflens {
namespace {

constexpr size_t chain_entry_bytes = 8;

std::optional<CpuMode> mode_after_marker(uint64_t marker) {
  switch (static_cast<int64_t>(marker)) {
    case -32: return CpuMode::hypervisor;
    case -128: return CpuMode::kernel;
    case static_cast<int64_t>(user_chain_marker): return CpuMode::user;
    default: return std::nullopt;
  }
}

}  // namespace

StackBuilder::StackBuilder(SharedLocations& locations, BinaryStore& binaries,
                           const ReadOptions& read_options, std::endian order)
    : resolver_(locations, binaries, read_options),
      read_options_(read_options),
      order_(order),
      ids_((Block::buffer_bytes / chain_entry_bytes) + 1) {}

Stack StackBuilder::build(const Sample& sample, const SampleTail& tail, const UserFrames& user) {
  const bool has_chain = read_options_.stacks && sample.source->has_callers();
  const uint64_t ip = sample.ip;
  depth_ = 0;
  if (!user.addresses.empty()) {
    join_user_frames(user);
  } else if (has_chain) {
    translate_chain(tail.chain);
  }

  const bool same_mode = depth_ > 0 && chain_head_.role.mode == sample.mode;
  if (!same_mode || chain_head_.address != ip) {
    if (same_mode && !read_options_.recorded_chains) --depth_;
    const FrameRole role{.mode = sample.mode,
                         .outside_chain = has_chain && read_options_.recorded_chains};
    reusable_ = std::min(reusable_, depth_);
    *(ids_.end() - ++depth_) = resolver_.locate(ip, role);
  }
  return Stack(ids_).last(depth_);
}

void StackBuilder::join_user_frames(const UserFrames& user) {
  reusable_ = 0;
  translate_chain(user.kernel_chain);
  reusable_ = 0;
  const FrameRole role{.mode = CpuMode::user, .unwound = user.unwound};
  if (depth_ == 0) chain_head_ = {.role = role, .address = user.addresses.front()};
  const auto kernel = ids_.end() - depth_;
  auto next = std::copy(kernel, ids_.end(), kernel - user.addresses.size());
  for (const uint64_t address : user.addresses) *next++ = resolver_.locate(address, role);
  depth_ += user.addresses.size();
}

size_t StackBuilder::shared_suffix(std::string_view chain) const {
  if (state_.space(previous_mode_) != previous_space_) return 0;
  const size_t most = std::min(reusable_ * chain_entry_bytes, chain.size());
  return common_suffix_size(chain.end(), previous_end_, most) / chain_entry_bytes;
}

// A marker states a mode. After it come the address that was interrupted, and return addresses.
void StackBuilder::translate_chain(std::string_view chain) {
  const size_t shared = shared_suffix(chain);
  FrameRole role{.mode = CpuMode::user};
  LocationId* first = nullptr;  // of the frames that are not kept
  size_t fresh = 0;
  size_t returns_in_a_row = 0;
  size_t kept = 0;
  for (std::string_view rest = chain; !rest.empty();) {
    const auto address = load<uint64_t>(rest.data(), order_);
    rest.remove_prefix(chain_entry_bytes);
    if (address >= first_chain_marker) {
      const auto mode = mode_after_marker(address);
      if (!mode) {  // as perf does, distrust the whole chain
        reusable_ = 0;
        return;
      }
      role = {.mode = *mode};
      returns_in_a_row = 0;
      continue;
    }
    const size_t count = rest.size() / chain_entry_bytes;
    if (first == nullptr) {
      chain_head_ = {.role = role, .address = address};
      first = &ids_[ids_.size() - count - 1];  // their final place, unless more markers follow
    }
    first[fresh++] = resolver_.locate(address, role);
    const size_t unknown = count - (role.mode == previous_mode_ ? std::min(shared, count) : 0);
    returns_in_a_row = resolver_.locate_returns(rest.substr(0, unknown * chain_entry_bytes), order_,
                                                role.mode, first + fresh);
    fresh += returns_in_a_row;
    if (returns_in_a_row == unknown) {
      kept = count - unknown;
      break;
    }
    rest.remove_prefix(returns_in_a_row * chain_entry_bytes);
  }
  depth_ = fresh + kept;
  if (fresh > 0 && first != &ids_[ids_.size() - depth_])
    std::copy_backward(first, first + fresh, ids_.end() - kept);
  reusable_ = returns_in_a_row + kept;
  previous_end_ = chain.end();
  previous_mode_ = role.mode;
  previous_space_ = state_.space(role.mode);
}

}  // namespace proflens
