// `push` keeps a quick producer in step with a slow consumer, so few messages ever wait.

#include <chrono>
#include <troupe/troupe.hpp>

using namespace std::chrono_literals;

struct Row {
  int number;
};
struct Written {};

class Writer : public troupe::Actor<Writer> {
 public:
  troupe::Task<> on(Row row) {
    if (row.number % 1000 == 0) co_await troupe::sleep(1ms);
    ++written_;
  }
  int on(Written) const { return written_; }

 private:
  int written_ = 0;
};

troupe::Task<> app() {
  const auto writer = troupe::spawn<Writer>();
  for (int number = 0; number < 100'000; ++number) co_await writer.push(Row{number});
  fmt::print("{} rows written\n", co_await writer.ask(Written{}));
}

int main() { troupe::run(app); }
