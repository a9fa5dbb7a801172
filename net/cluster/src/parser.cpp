#include <fmt/format.h>

#include <array>
#include <bit>
#include <msgpack.hpp>

#include "troupe/cluster/wire/frame.hpp"

namespace troupe::cluster::wire {
namespace {

// Adds a value only once its bytes are there, so no claimed length can make it allocate.
class Collector : public msgpack::null_visitor {
  using Kind = Value::Kind;

 public:
  explicit Collector(std::vector<Value>& values) : values_(values) {}

  bool visit_nil() { return add(Kind::nil, 0); }
  bool visit_boolean(bool value) { return add(Kind::boolean, value ? 1 : 0); }
  bool visit_positive_integer(std::uint64_t value) { return add(Kind::natural, value); }
  bool visit_negative_integer(std::int64_t value) {
    return add(value < 0 ? Kind::negative : Kind::natural, static_cast<std::uint64_t>(value));
  }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return add(Kind::real, std::bit_cast<std::uint64_t>(value)); }
  bool visit_str(const char* bytes, std::uint32_t size) { return add(Kind::text, size, bytes); }
  bool visit_bin(const char* bytes, std::uint32_t size) { return add(Kind::text, size, bytes); }
  bool visit_ext(const char*, std::uint32_t) { return add(Kind::other, 0); }
  bool start_array(std::uint32_t count) { return open(Kind::array, count); }
  bool start_map(std::uint32_t count) { return open(Kind::map, count); }
  bool end_array() { return close(); }
  bool end_map() { return close(); }

 private:
  bool add(Kind kind, std::uint64_t bits, const char* bytes = nullptr) {
    values_.push_back({kind, 1, bits, bytes});
    return true;
  }

  bool open(Kind kind, std::uint32_t count) {
    if (depth_ == max_depth) throw Unreadable(fmt::format("it nests over {} deep", max_depth));
    open_[depth_++] = values_.size();
    return add(kind, count);
  }

  bool close() {
    const std::size_t index = open_[--depth_];
    values_[index].span = static_cast<std::uint32_t>(values_.size() - index);
    return true;
  }

  std::vector<Value>& values_;
  std::array<std::size_t, max_depth> open_;
  unsigned depth_ = 0;
};

}  // namespace

Frame Parser::take(std::string_view& input) {
  values_.clear();
  Collector collector{values_};
  const std::string_view allowed = input.substr(0, max_frame_bytes);
  std::size_t used = 0;
  if (!msgpack::parse(allowed.data(), allowed.size(), used, collector)) {
    if (allowed.size() == input.size()) throw Unreadable("it is not whole MessagePack");
    throw Unreadable(fmt::format("it is over {} bytes, or is not MessagePack", max_frame_bytes));
  }
  input.remove_prefix(used);

  const Value& frame = values_.front();
  if (frame.kind != Value::Kind::array || frame.bits < 4) {
    throw Unreadable("it is not an array of version, tag, body and id");
  }
  const Value& its_version = *frame.first(Value::Kind::array);
  if (const std::uint64_t found = its_version.as_natural(UINT64_MAX); found != version) {
    throw Unreadable(fmt::format("it is of version {}, and this node reads {}", found, version));
  }
  const Value& tag = *its_version.next();
  return {tag.as_text(), tag.next(), tag.next()->next()->as_natural(UINT64_MAX)};
}

void throw_unknown_type(std::string_view tag) {
  throw Unreadable(fmt::format("no message of type '{}' is taken here", tag.substr(0, 64)));
}

}  // namespace troupe::cluster::wire
