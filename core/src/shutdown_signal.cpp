#include "troupe/core/shutdown_signal.hpp"

#include <array>
#include <csignal>

#include "troupe/core/driver.hpp"
#include "troupe/core/waiter.hpp"

namespace troupe {
namespace {

class ShutdownSignalWait final : public detail::Waiter, private IoObserver {
 public:
  explicit ShutdownSignalWait(Handle signals)
      : channel_(driver_.attach(std::move(signals), *this)) {}
  ~ShutdownSignalWait() { driver_.close(channel_); }

  static bool await_ready() noexcept { return false; }
  void await_suspend(detail::Suspending coroutine) {
    suspend(coroutine);
    driver_.start_input(channel_);
  }
  void await_resume() const {
    if (error_) throw std::system_error(error_, "cannot wait for a signal");
  }

 private:
  std::string describe() const override { return "SIGINT or SIGTERM"; }
  void on_received(std::string_view /*numbers*/) override { wake(); }
  void on_input_ended(std::error_code error) override {
    error_ = error;
    wake();
  }

  Driver& driver_ = detail::this_driver();
  IoChannel& channel_;
  std::error_code error_;
};

Task<> await_signal_on(Handle signals) { co_await ShutdownSignalWait{std::move(signals)}; }

}  // namespace

Task<> shutdown_signal() {
  return await_signal_on(detail::this_driver().open_signals(std::array{SIGINT, SIGTERM}));
}

}  // namespace troupe
