// A door with a code lock. It locks itself after a while, which is a state timeout, and visitors
// who come while it is locked wait in the stash.

#include <string>
#include <troupe/troupe.hpp>

using namespace std::chrono_literals;

struct Code {
  int digits;
};
struct Enter {
  std::string visitor;
};
struct OpenTooLong {};

class Door : public troupe::Actor<Door> {
 public:
  void on(Code code) {
    if (code.digits != 1234) throw troupe::Refused("wrong code");
    become(State::open);
  }

  void on(Enter enter, troupe::Reply<std::string> reply) {
    if (state_ == State::locked) return stash(std::move(enter), std::move(reply));
    reply.send("welcome, " + enter.visitor);
  }

  void on(OpenTooLong) { become(State::locked); }

 private:
  enum class State { locked, open };

  void become(State state) {
    state_ = state;
    state_timeout_.cancel();  // it never arrives now, even if it is already due
    if (state == State::open) state_timeout_ = after(20ms, OpenTooLong{});
    unstash();
    fmt::print("the door is {}\n", state == State::open ? "open" : "locked");
  }

  State state_ = State::locked;
  troupe::Timer state_timeout_;
};

troupe::Task<> app() {
  const auto door = troupe::spawn<Door>();
  troupe::Future<std::string> greeting = door.ask(Enter{"Ada"});
  door.send(Code{1234});
  fmt::print("{}\n", co_await greeting);
  co_await troupe::sleep(50ms);
}

int main() { troupe::run(app); }
