#include "load/store/transfer.h"

#include <fmt/core.h>

#include "base/error.h"

namespace proflens {
namespace {

enum class Answer : uint8_t { profile, bad_input, bad_usage };

std::string transfer_greeting() {
  return fmt::format("{} {:3} {:3} {:3} {:3} {:4}", PROFLENS_VERSION, sizeof(Function),
                     sizeof(Location), sizeof(Context), sizeof(Module), sizeof(Profile));
}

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
void pass_one(Channel& channel, Measure& measure) {
  pass(channel, measure.name, measure.unit, measure.decimals);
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
void pass_one(Channel& channel, Origin& origin) {
  pass(channel, origin.has_stacks, origin.duration_ns, origin.wall_clock_ns, origin.lost_samples,
       origin.period_measure, origin.period, origin.comments);
}

template <class Channel, class Value>
void pass_one(Channel& channel, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    channel.bytes(&value, sizeof value);
  } else {
    size_t size = value.size();
    pass(channel, size);
    value.resize(size);
    using Item = typename Value::value_type;
    if constexpr (std::is_trivially_copyable_v<Item>) {
      if (size > 0) channel.bytes(value.data(), size * sizeof(Item));
    } else {
      for (Item& item : value) pass(channel, item);
    }
  }
}

template <class Channel, class... Values>
void pass(Channel& channel, Values&... values) {
  (pass_one(channel, values), ...);
}

template <class Channel>
void pass_tables(Channel& channel, Profile& profile) {
  pass(channel, profile.origin, profile.modules, profile.mappings, profile.functions,
       profile.frames, profile.locations, profile.label_sets, profile.events, profile.contexts,
       profile.rows, profile.measures, profile.weights, profile.measure);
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
    strings.intern(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

void send_stacks(Sender& sender, const StackTable& stacks) {
  std::vector<uint32_t> depths;
  for (const StackId id : stacks.ids()) depths.push_back(static_cast<uint32_t>(stacks[id].size()));
  pass(sender, depths);
  for (const StackId id : stacks.ids()) sender.bytes(stacks[id].data(), stacks[id].size_bytes());
}

StackTable receive_stacks(Receiver& receiver) {
  constexpr size_t locations_per_read = size_t{1} << 15;
  std::vector<uint32_t> depths;
  pass(receiver, depths);
  IdVector<StackId, Stack> stacks;
  Arena memory;
  std::vector<LocationId> block;
  while (stacks.size() < depths.size()) {
    size_t end = stacks.size();
    size_t size = 0;
    while (end < depths.size() && size < locations_per_read) size += depths[end++];
    block.resize(size);
    receiver.bytes(block.data(), size * sizeof(LocationId));
    for (Stack rest = memory.copy(Stack(block)); stacks.size() < end;) {
      stacks.add(rest.first(depths[stacks.size()]));
      rest = rest.subspan(stacks.back().size());
    }
  }
  return {std::move(stacks), std::move(memory)};
}

}  // namespace

void send_profile(Output& out, Profile profile, Diagnostics& diagnostics) {
  out.write(transfer_greeting());
  Sender sender(out);
  Answer answer = Answer::profile;
  std::vector<std::string> messages = diagnostics.take_messages();
  pass(sender, answer, messages);
  pass_tables(sender, profile);
  send_strings(sender, profile.strings);
  send_stacks(sender, profile.stacks);
}

void send_failure(Output& out, std::string message, bool is_usage_error) {
  out.write(transfer_greeting());
  Sender sender(out);
  Answer answer = is_usage_error ? Answer::bad_usage : Answer::bad_input;
  std::vector<std::string> messages{std::move(message)};
  pass(sender, answer, messages);
}

Profile receive_profile(const File& pipe, Diagnostics& diagnostics) {
  Receiver receiver(pipe);
  std::string greeting = transfer_greeting();
  receiver.bytes(greeting.data(), greeting.size());
  if (greeting != transfer_greeting()) {
    throw Error("proflens-fleet is from another build than this program: run `make fleet`");
  }
  Answer answer{};
  std::vector<std::string> messages;
  pass(receiver, answer, messages);
  if (answer == Answer::bad_usage) throw UsageError(messages.front());
  if (answer == Answer::bad_input) throw Error(messages.front());
  for (const std::string& message : messages) repeat_message(message, diagnostics);

  Profile profile;
  pass_tables(receiver, profile);
  receive_strings(receiver, profile.strings);
  profile.stacks = receive_stacks(receiver);
  return profile;
}

void repeat_message(const std::string& message, Diagnostics& diagnostics) {
  const std::string text = message.substr(message.find(' ') + 1);
  message.starts_with("note") ? diagnostics.note(text) : diagnostics.warn(text);
}

}  // namespace proflens
