// One actor for each room, started on demand, and a topic that carries what is said in any of them.

#include <string>
#include <troupe/troupe.hpp>

using namespace std::chrono_literals;

struct Say {
  std::string text;
};
struct News {
  std::string line;
};

class Room : public troupe::Actor<Room> {
 public:
  Room(std::string name, const troupe::Topic<News>& news) : name_(std::move(name)), news_(news) {}

  void on(const Say& say) {
    news_.publish(News{fmt::format("[{} #{}] {}", name_, ++lines_, say.text)});
  }

 private:
  std::string name_;
  troupe::Topic<News> news_;
  int lines_ = 0;
};

class Ticker : public troupe::Actor<Ticker> {
 public:
  static void on(const News& news) { fmt::print("{}\n", news.line); }
};

troupe::Task<> app() {
  troupe::Topic<News> news;
  co_await news.subscribe(troupe::spawn<Ticker>());

  troupe::Keyed<Room, std::string> rooms{{.max_keys = 10'000, .retire_after = 5min}, news};
  rooms["lobby"].send(Say{"hello"});
  rooms["garden"].send(Say{"nice day"});
  co_await rooms["lobby"].ask(Say{"anyone here?"});
}

int main() { troupe::run({.shards = 2}, app); }
