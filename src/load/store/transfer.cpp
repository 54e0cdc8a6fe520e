#include "load/store/transfer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "load/store/shared_roots.h"

namespace proflens {
namespace {

enum class Answer : uint8_t { profile, end, bad_input, bad_usage };

std::string transfer_greeting() {
  return fmt::format("{} {:3} {:3} {:3} {:3} {:4}", PROFLENS_VERSION, sizeof(Function),
                     sizeof(Location), sizeof(Context), sizeof(Module), sizeof(Profile));
}

Error damaged_transfer() { return Error{"the answer of proflens-fleet is damaged"}; }

class Sender {
 public:
  explicit Sender(Output& out) : out_(out) {}
  void bytes(const void* data, size_t size) { out_.write({static_cast<const char*>(data), size}); }

 private:
  Output& out_;
};

class Receiver {
 public:
  explicit Receiver(const File& pipe) : pipe_(pipe) {}
  void bytes(void* data, size_t size) {
    if (pipe_.read({static_cast<char*>(data), size}) != size) {
      throw Error::in_file(pipe_.name(), "proflens-fleet ended before it had read the store");
    }
  }

 private:
  const File& pipe_;
};

// Each of these both sends and receives, so that the two cannot disagree.
template <class Channel, class... Values>
void pass(Channel& channel, Values&... values);

template <class Channel>
void pass_one(Channel& channel, SampleType& sample_type) {
  pass(channel, sample_type.name, sample_type.unit, sample_type.decimals);
}

template <class Channel>
void pass_one(Channel& channel, Module& module) {
  pass(channel, module.path, module.name, module.build_id, module.kind);
}

template <class Channel>
void pass_one(Channel& channel, Event& event) {
  pass(channel, event.name, event.period_unit, event.filtered_out);
}

template <class Channel>
void pass_one(Channel& channel, ProfileMetadata& metadata) {
  pass(channel, metadata.file, metadata.format, metadata.has_stacks, metadata.duration_ns,
       metadata.wall_clock_ns, metadata.lost_samples, metadata.early_ends, metadata.is_cut_short,
       metadata.period_sample_type, metadata.period, metadata.comments, metadata.service,
       metadata.benchmark);
}

template <class Channel, class Value>
void pass_one(Channel& channel, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    channel.bytes(&value, sizeof value);
  } else {
    size_t size = value.size();
    pass(channel, size);
    using Item = typename Value::value_type;
    if (size < value.size()) value.resize(size);
    // Room grows as items arrive, so that a false size costs no memory.
    for (size_t done = 0, end = 0; done < size; done = end) {
      end = std::min(size, std::max<size_t>(16 * done, 1024));
      if (value.size() < end) value.resize(end);
      if constexpr (std::is_trivially_copyable_v<Item>) {
        channel.bytes(value.data() + done, (end - done) * sizeof(Item));
      } else {
        for (size_t at = done; at < end; ++at) pass(channel, value.data()[at]);
      }
    }
  }
}

template <class Channel, class... Values>
void pass(Channel& channel, Values&... values) {
  (pass_one(channel, values), ...);
}

template <class Channel>
void pass_tables(Channel& channel, Profile& profile) {
  pass(channel, profile.metadata, profile.modules, profile.mappings, profile.functions,
       profile.frames, profile.locations, profile.label_sets, profile.events, profile.contexts,
       profile.rows, profile.sample_types, profile.weights, profile.sample_type);
}

void send_strings(Sender& sender, const StringPool& strings) {
  std::vector<uint32_t> sizes;
  std::string text;
  for (size_t index = 0; index < strings.size(); ++index) {
    sizes.push_back(static_cast<uint32_t>(strings[id_at<StringId>(index)].size()));
    text += strings[id_at<StringId>(index)];
  }
  pass(sender, sizes, text);
}

void receive_strings(Receiver& receiver, StringPool& strings) {
  std::vector<uint32_t> sizes;
  std::string text;
  pass(receiver, sizes, text);
  std::string_view rest = text;
  for (const uint32_t size : sizes) {
    if (size > rest.size()) throw damaged_transfer();
    strings.intern(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

// Stacks pass in blocks, so that neither side holds a second copy of them all.
struct StackBlock {
  std::vector<std::array<uint32_t, 2>> depths;  // shared with the stack before; its own
  std::vector<LocationId> locations;
};

void send_stacks(Sender& sender, const StackTable& stacks) {
  constexpr size_t locations_per_block = size_t{1} << 15;
  StackBlock block;
  Stack before;
  size_t next = 0;
  do {
    block.depths.clear();
    block.locations.clear();
    for (; next < stacks.size() && block.locations.size() < locations_per_block; ++next) {
      const Stack stack = stacks[id_at<StackId>(next)];
      const size_t shared = shared_root_depth(stack, std::exchange(before, stack));
      const Stack own = stack.first(stack.size() - shared);
      block.depths.push_back({static_cast<uint32_t>(shared), static_cast<uint32_t>(own.size())});
      block.locations.insert(block.locations.end(), own.begin(), own.end());
    }
    pass(sender, block.depths, block.locations);
  } while (!block.depths.empty());
}

StackTable receive_stacks(Receiver& receiver) {
  StackExpander stacks;
  StackBlock block;
  do {
    pass(receiver, block.depths, block.locations);
    Stack rest = block.locations;
    for (const auto& [shared, own] : block.depths) {
      if (own > rest.size()) throw damaged_transfer();
      stacks.add(shared, rest.first(own));
      rest = rest.subspan(own);
    }
  } while (!block.depths.empty());
  return std::move(stacks).finish();
}

// Of the read options, only those that a store can answer to.
template <class Channel>
void pass_request(Channel& channel, StoreRequest& request) {
  auto& [path, selection, series, jobs, grouping] = request.query;
  ReadOptions& read = request.read_options;
  pass(channel, path, selection.where, selection.since, selection.until, series.event,
       series.sample_index, jobs, read.addresses, read.all_events, read.threads, read.cgroups,
       read.labels, request.each_profile, grouping.by, grouping.in_cores, grouping.is_optional);
}

void receive_greeting(Receiver& receiver) {
  std::string greeting = transfer_greeting();
  receiver.bytes(greeting.data(), greeting.size());
  if (greeting != transfer_greeting()) {
    throw Error("proflens-fleet is from another build than this program: run `make fleet`");
  }
}

void begin_answer(Output& out, Answer answer, std::vector<std::string> messages) {
  out.write(transfer_greeting());
  Sender sender(out);
  pass(sender, answer, messages);
}

}  // namespace

void send_request(Output& out, StoreRequest request) {
  out.write(transfer_greeting());
  Sender sender(out);
  pass_request(sender, request);
}

StoreRequest receive_request(const File& from) {
  Receiver receiver(from);
  receive_greeting(receiver);
  StoreRequest request;
  pass_request(receiver, request);
  return request;
}

void send_profile(Output& out, Profile profile, Diagnostics& diagnostics) {
  begin_answer(out, Answer::profile, diagnostics.take_messages());
  Sender sender(out);
  pass_tables(sender, profile);
  send_strings(sender, profile.strings);
  send_stacks(sender, profile.stacks);
}

void send_end(Output& out) { begin_answer(out, Answer::end, {}); }

void send_failure(Output& out, std::string message, bool is_usage_error) {
  begin_answer(out, is_usage_error ? Answer::bad_usage : Answer::bad_input, {std::move(message)});
}

std::optional<Profile> receive_profile(const File& pipe, Diagnostics& diagnostics) {
  Receiver receiver(pipe);
  receive_greeting(receiver);
  Answer answer{};
  std::vector<std::string> messages;
  pass(receiver, answer, messages);
  if (answer == Answer::end) return std::nullopt;
  if (answer != Answer::profile && messages.empty()) throw damaged_transfer();
  if (answer == Answer::bad_usage) throw UsageError(messages.front());
  if (answer == Answer::bad_input) throw Error(messages.front());
  for (const std::string& message : messages) diagnostics.add(message);

  Profile profile;
  pass_tables(receiver, profile);
  receive_strings(receiver, profile.strings);
  profile.stacks = receive_stacks(receiver);
  return profile;
}

}  // namespace proflens
