// Timers arrive as messages. This monitor stops once the beats do.

#include <chrono>
#include <troupe/troupe.hpp>

using namespace std::chrono_literals;

struct Beat {};
struct Silence {};

class Monitor : public troupe::Actor<Monitor> {
 public:
  void on(Beat) { silence_.reset(); }
  void on(Silence) {
    fmt::print("no beat for 50 ms\n");
    stop();
  }

 private:
  troupe::Timer silence_ = after(50ms, Silence{});
};

class Heart : public troupe::Actor<Heart> {
 public:
  explicit Heart(troupe::Ref<Monitor> monitor) : monitor_(monitor) { every(10ms, Beat{}); }
  void on(Beat beat) { monitor_.send(beat); }

 private:
  troupe::Ref<Monitor> monitor_;
};

troupe::Task<> app() {
  const auto monitor = troupe::spawn<Monitor>();
  const auto heart = troupe::spawn<Heart>(monitor);
  try {
    co_await troupe::timeout_after(100ms, monitor.stopped());
  } catch (const troupe::Timeout& timeout) {
    fmt::print("still beating: {}\n", timeout.what());
  }
  heart.stop();
  co_await monitor.stopped();
}

int main() { troupe::run(app); }
