#include "troupe/net/signals.hpp"

#include "events/event_source.hpp"

namespace troupe::net {
namespace {

class SignalSource final : public detail::EventQueue<Signal> {
 public:
  explicit SignalSource(Handle pipe) : EventQueue(std::move(pipe), "Signals object") {}

 private:
  bool is_urgent() const override { return true; }
  void on_received(std::string_view numbers) override {
    for (const char number : numbers) add({number});
  }
};

}  // namespace

Signals::Signals(std::initializer_list<int> numbers)
    : source_(std::make_shared<SignalSource>(detail::this_driver().open_signals(numbers))) {}

void Signals::set_reader(detail::Addressee<Signal> reader) {
  source_.bound<SignalSource>().set_reader(reader);
}

Task<Signal> Signals::receive() { return source_.bound<SignalSource>().receive("a signal"); }

}  // namespace troupe::net
