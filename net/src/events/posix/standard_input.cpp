#include "troupe/net/standard_input.hpp"

#include "events/posix/pipe_connection.hpp"

namespace troupe::net {

Connection standard_input() {
  return detail::pipe_connection(detail::open_standard_input(), Direction::read, true);
}

}  // namespace troupe::net
