// Any text is either refused, or is an address that survives being printed and read again.

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "troupe/net/address.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  troupe::net::Address address;
  try {
    address = std::string_view{reinterpret_cast<const char*>(data), size};
  } catch (const std::invalid_argument&) {
    return 0;
  }
  if (troupe::net::Address{address.to_string()} != address) std::abort();
  return 0;
}
