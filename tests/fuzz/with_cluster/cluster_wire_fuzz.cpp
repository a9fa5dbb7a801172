// Any bytes are refused as Unreadable, or give a message that survives being written and read.

#include <cstdlib>

#include "cluster/sample_types.hpp"
#include "troupe/cluster/errors.hpp"

namespace wire = troupe::cluster::wire;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view rest{reinterpret_cast<const char*>(data), size};
  wire::Parser parser;
  while (!rest.empty()) {
    std::string written;
    try {
      const std::size_t before = rest.size();
      const wire::Frame frame = parser.take(rest);
      if (rest.size() >= before) std::abort();
      written = wire::encode(wire::read<sample::Everything>(*frame.body));
    } catch (const troupe::cluster::Unreadable&) {
      break;
    } catch (const troupe::LimitReached&) {
      break;  // fields that were left out can add a level
    }
    if (wire::encode(wire::decode<sample::Everything>(written)) != written) std::abort();
  }
  return 0;
}
