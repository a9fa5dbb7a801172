#pragma once

#include "troupe/core/posix.hpp"
#include "troupe/core/task.hpp"
#include "troupe/net/source_ref.hpp"

namespace troupe::net {

struct Interest {
  bool read = false;
  bool write = false;
};

/// A watched descriptor can be read or written, or has failed. One of the two flags is set.
struct Ready {
  int descriptor = -1;
  bool readable = false;
  bool writable = false;
};

/// Says when a descriptor that another library owns is ready; that library does the I/O. It keeps
/// a duplicate, so the library may close its own first, but the peer sees the close only once this
/// has gone too. It belongs to the shard that first uses it.
class DescriptorWatch {
 public:
  DescriptorWatch() = default;
  /// Throws std::system_error if `descriptor` is not open.
  explicit DescriptorWatch(int descriptor);

  /// Sends `Ready` to `actor`, which is on this shard, and again after each handler for as long as
  /// the descriptor stays ready. Call it again to change the interest; with none, nothing comes.
  template <class A>
  void notify(Ref<A> actor, Interest interest) {
    set_reader(detail::Addressee<Ready>::of(actor), interest);
  }

  /// Cancelling these loses nothing.
  Task<> readable();
  Task<> writable();

 private:
  void set_reader(detail::Addressee<Ready> reader, Interest interest);

  detail::SourceRef source_;
};

}  // namespace troupe::net
