#include "troupe/cluster/wire/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <msgpack.hpp>

#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster::wire {
namespace {

class Packer {
 public:
  explicit Packer(std::string& output) : output_(output) {}
  msgpack::packer<Packer>* operator->() { return &packer_; }

  void write(const char* bytes, std::size_t count) {
    count == 1 ? output_.push_back(*bytes) : static_cast<void>(output_.append(bytes, count));
  }

 private:
  std::string& output_;
  msgpack::packer<Packer> packer_{*this};
};

// A count that this cuts short belongs to a frame that is refused for its size anyway.
std::uint32_t clamped(std::size_t count) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(count, UINT32_MAX));
}

}  // namespace

void Writer::nil() {
  Packer { output_ } -> pack_nil();
}

void Writer::boolean(bool value) {
  Packer packer{output_};
  value ? packer->pack_true() : packer->pack_false();
}

void Writer::integer(std::int64_t value) {
  Packer { output_ } -> pack_int64(value);
}

void Writer::natural(std::uint64_t value) {
  Packer { output_ } -> pack_uint64(value);
}

// Written here because the library's own turns whole numbers into integers, and so loses -0.
void Writer::real(double value) {
  Packer { output_ } -> pack_fix_uint64(std::bit_cast<std::uint64_t>(value));
  output_[output_.size() - 9] = '\xcb';
}

void Writer::text(std::string_view value) {
  Packer { output_ } -> pack_str(clamped(value.size()));
  output_ += value;
}

void Writer::binary(std::string_view value) {
  Packer { output_ } -> pack_bin(clamped(value.size()));
  output_ += value;
}

void Writer::begin_array(std::size_t count) {
  descend();
  Packer { output_ } -> pack_array(clamped(count));
}

void Writer::begin_map(std::size_t count) {
  descend();
  Packer { output_ } -> pack_map(clamped(count));
}

void Writer::descend() {
  if (++depth_ <= max_depth) return;
  throw LimitReached(fmt::format("a message for another node nests over {} deep", max_depth));
}

void write_frame(std::string& output, std::string_view tag, Body body, std::uint64_t id,
                 std::size_t max_bytes) {
  const std::size_t start = output.size();
  try {
    Writer out{output};
    out.begin_array(4);
    out.natural(version);
    out.text(tag);
    body.write(out);
    out.natural(id);
    if (output.size() - start > max_bytes) {
      throw LimitReached(fmt::format("this {} takes {} bytes, and at most {} can cross nodes", tag,
                                     output.size() - start, max_bytes));
    }
  } catch (...) {
    output.resize(start);
    throw;
  }
}

}  // namespace troupe::cluster::wire
