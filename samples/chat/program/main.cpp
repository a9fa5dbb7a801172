#include <cstdio>
#include <exception>

#include "cluster.hpp"
#include "program/command_line.hpp"
#include "program/serve.hpp"
#include "program/signals.hpp"
#include "troupe/core/platform.hpp"
#include "troupe/troupe.hpp"

int main(int argc, char** argv) {
  chat::ignore_needless_signals();
  try {
    const chat::Arguments arguments(argv + 1, argv + argc);
    if (const auto invocation = chat::parse_command_line(arguments, chat::Occasion::start)) {
      troupe::raise_descriptor_limit();
      troupe::run(invocation->runtime, [&] {
        return invocation->is_import ? chat::import_history(invocation->settings)
                                     : chat::serve(invocation->settings, arguments);
      });
    }
  } catch (const std::exception& error) {
    // Unlike fmt::print, this does not throw if nobody reads it.
    std::fprintf(stderr, "troupe-chat: %s\n", error.what());
    return 1;
  }
}
