#include "io/input.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "io/compression.h"
#include "io/file.h"
#include "io/size_limit.h"

namespace proflens {
namespace {

constexpr size_t input_chunk_bytes = size_t{64} << 10;
// Read in one piece: profiles this small are merged by the thousand.
constexpr size_t small_input_bytes = size_t{2} << 20;
// Past this, a compressed file is measured before more memory is spent on it.
constexpr size_t large_content_bytes = size_t{32} << 20;

}  // namespace

Input::Input(File file)
    : file_(std::move(file)),
      is_directory_(file_.is_directory()),
      size_when_opened_(file_.is_regular() ? file_.size() : 0) {
  decompressor_ = decompressor_for(peek(4), name());
  if (!decompressor_) return;
  compressed_.swap(peeked_);
  if (!file_.is_regular() || file_.size() > small_input_bytes) return;
  const size_t held = compressed_.size();
  compressed_.resize(held + file_.size());
  compressed_.resize(held + read_file(std::span(compressed_).subspan(held)));
  if (auto content = gunzip_at_once(compressed_, small_input_bytes)) {
    peeked_ = *std::move(content);
    all_is_peeked_ = true;
  }
}

Input Input::open(const std::string& path) {
  if (path != "-") return Input(File::open(path));
  note_input_file(STDIN_FILENO);
  return Input(File::duplicate(STDIN_FILENO, input_name(path)));
}

std::optional<uint64_t> Input::size() const {
  if (decompressor_ || !file_.is_regular() || file_.size() == 0) return std::nullopt;
  return file_.size();
}

std::string_view Input::peek(size_t size) {
  if (const size_t held = peeked_.size(); held - peeked_used_ < size && !all_is_peeked_) {
    peeked_.resize(peeked_used_ + size);
    peeked_.resize(held + read_unbuffered(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(peeked_used_, size);
}

size_t Input::read(std::span<char> buffer) {
  const size_t held = peeked_.copy(buffer.data(), buffer.size(), peeked_used_);
  peeked_used_ += held;
  return held + read_unbuffered(buffer.subspan(held));
}

std::optional<std::string> Input::take_if_in_memory() {
  if (!all_is_peeked_) return std::nullopt;
  peeked_.erase(0, std::exchange(peeked_used_, 0));
  return std::exchange(peeked_, {});
}

size_t Input::read_file(std::span<char> buffer) const {
  const size_t count = file_.read(buffer);
  if (count < buffer.size() && size_when_opened_ > 0) file_.require_size(size_when_opened_);
  return count;
}

size_t Input::read_unbuffered(std::span<char> buffer) {
  if (is_directory_ || all_is_peeked_) return 0;
  if (!decompressor_) return read_file(buffer);
  size_t filled = 0;
  while (filled < buffer.size()) {
    std::string_view pending = std::string_view(compressed_).substr(compressed_used_);
    const size_t produced = decompressor_->run(pending, buffer.subspan(filled));
    filled += produced;
    compressed_used_ = compressed_.size() - pending.size();
    if (produced > 0 || !pending.empty()) continue;
    compressed_.resize(input_chunk_bytes);
    compressed_.resize(read_file(compressed_));
    compressed_used_ = 0;
    if (!compressed_.empty()) continue;
    if (decompressor_->complete()) break;
    throw CutShort(Error::in_file(name(), "the compressed data is cut short"));
  }
  return filled;
}

// Decompresses the file a second time, as far as the limit, and keeps nothing. So a small file that
// expands to too much is refused without taking that memory, and the buffer need not double.
uint64_t Input::measure_content() const {
  const off_t position = lseek(file_.descriptor(), 0, SEEK_CUR);
  lseek(file_.descriptor(), 0, SEEK_SET);
  Input again(File::duplicate(file_.descriptor(), name()));
  std::string chunk(2 * input_chunk_bytes, '\0');
  uint64_t total = 0;
  while (const size_t count = total > limits::whole_input_bytes ? 0 : again.read(chunk)) {
    total += count;
  }
  lseek(file_.descriptor(), position, SEEK_SET);
  return total;
}

std::string Input::read_all() {
  std::string bytes;
  size_t filled = 0;
  for (size_t room = size().value_or(input_chunk_bytes); filled == bytes.size(); room = filled) {
    uint64_t known = std::max(room, filled);
    if (filled > large_content_bytes && decompressor_ && file_.is_regular()) {
      known = std::max(known, measure_content());
      room = known - filled;
    }
    if (known > limits::whole_input_bytes) {
      throw Error::in_file(name(), too_large("the content"));
    }
    bytes.resize(std::min(filled + room, limits::whole_input_bytes) + 1);
    filled += read(std::span(bytes).subspan(filled));
  }
  bytes.resize(filled);
  return bytes;
}

const File& Input::seekable() {
  if (size()) return file_;
  if (!copy_) {
    copy_ = File::scratch();
    std::string chunk(input_chunk_bytes, '\0');
    while (const size_t count = read(chunk)) copy_->write({chunk.data(), count});
  }
  return *copy_;
}

InputSource InputSource::repeatable() const {
  InputSource source = *this;
  if (copy_ || (path_ != "-" && is_regular_file(path_))) return source;
  if (Input stream = open(); !stream.is_directory()) {
    source.copy_ =
        std::make_shared<File>(File::duplicate(stream.seekable().descriptor(), stream.name()));
  }
  return source;
}

Input InputSource::open() const {
  if (!copy_) return Input::open(path_);
  lseek(copy_->descriptor(), 0, SEEK_SET);
  return Input(File::duplicate(copy_->descriptor(), copy_->name()));
}

}  // namespace proflens
