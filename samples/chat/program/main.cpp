#include <fmt/format.h>

#include <exception>

#include "cluster.hpp"
#include "program/command_line.hpp"
#include "service.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/troupe.hpp"

int main(int argc, char** argv) {
  try {
    if (const auto invocation = chat::parse_command_line(argc, argv)) {
      troupe::raise_descriptor_limit();
      const auto work = invocation->is_import ? chat::import_history : chat::serve;
      troupe::run(invocation->runtime, [&] { return work(invocation->settings); });
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "troupe-chat: {}\n", error.what());
    return 1;
  }
}
