// error: use troupe::from_callback
#include <troupe/troupe.hpp>

struct Foreign {
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<>) {}
  void await_resume() {}
};

troupe::Task<> wait() { co_await Foreign{}; }
