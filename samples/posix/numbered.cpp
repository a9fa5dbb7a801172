// Runs a program, numbers the lines that it prints and passes signals on. Try `numbered ls -l`.

#include <cstdio>
#include <exception>
#include <troupe/net.hpp>
#include <troupe/net/process.hpp>

namespace net = troupe::net;

class Numberer : public troupe::Actor<Numberer> {
 public:
  explicit Numberer(net::Process child) : child_(std::move(child)) {
    child_.output().read(self(), net::Lines{});
    signals_.read(self());
  }

  void on(net::Signal signal) { child_.signal(signal.number); }
  void on(net::Line line) { fmt::print("{:6}  {}\n", ++count_, line.text()); }
  void on(net::LineTooLong) { fmt::print("{:6}  (too long to show)\n", ++count_); }
  void on(net::Closed) { child_.notify(self()); }
  void on(net::Exited exited) {
    if (exited.code) fmt::print("exited with {}\n", *exited.code);
    if (exited.signal) fmt::print("ended by signal {}\n", *exited.signal);
    stop();
  }

 private:
  net::Process child_;
  net::Signals signals_{SIGINT, SIGTERM, SIGHUP};
  int count_ = 0;
};

troupe::Task<> app(net::Command command) {
  co_await troupe::spawn<Numberer>(net::Process{command}).stopped();
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: numbered PROGRAM [ARGUMENT...]");
  const net::Command command{
      .program = argv[1], .arguments = {argv + 2, argv + argc}, .input = net::Stdio::inherit};
  troupe::run([&] { return app(command); });
} catch (const std::exception& error) {
  fmt::print(stderr, "numbered: {}\n", error.what());
  return 1;
}
