// A supervision tree. The cache restarts with the database that it depends on, and an undertaker
// hears when the whole service has ended.

#include <string>
#include <troupe/troupe.hpp>

using namespace std::chrono_literals;

struct Query {
  std::string key;
};

class Database : public troupe::Actor<Database> {
 public:
  Database() { fmt::print("database connects\n"); }

  static std::string on(const Query& query) {
    if (query.key == "poison") throw std::runtime_error("lost the connection");
    return "the value of " + query.key;
  }
};

class Cache : public troupe::Actor<Cache> {
 public:
  explicit Cache(troupe::Ref<Database> database) : database_(database) {
    fmt::print("cache starts empty\n");
  }

  troupe::Task<std::string> on(Query query) { co_return co_await database_.ask(query); }

 private:
  troupe::Ref<Database> database_;
};

class Service : public troupe::Actor<Service> {
 public:
  troupe::Task<> on(troupe::Started) {
    troupe::register_name("database", database_);
    troupe::register_name("cache", cache_);
    co_await cache_.started();
  }

 private:
  troupe::Supervisor children_{troupe::Strategy::rest_for_one, {.max_restarts = 5, .within = 10s}};
  troupe::Ref<Database> database_ = children_.spawn_on<Database>(1);
  troupe::Ref<Cache> cache_ = children_.spawn<Cache>(database_);
};

class Undertaker : public troupe::Actor<Undertaker> {
 public:
  explicit Undertaker(troupe::Ref<Service> service) { watch(service); }

  void on(const troupe::Stopped& stopped) {
    fmt::print("{} {}\n", stopped.who, stopped.error ? troupe::describe(stopped.error) : "stopped");
    stop();
  }
};

troupe::Task<> app() {
  auto service = troupe::supervise<Service>({.max_restarts = 3, .within = 5s});
  const auto undertaker = troupe::spawn<Undertaker>(service);
  co_await service.started();

  const auto database = troupe::lookup<Database>("database");
  database.send(Query{"poison"});
  fmt::print("{}\n", co_await database.ask(Query{"a"}));  // it waits for the restart
  fmt::print("{}\n", co_await troupe::lookup<Cache>("cache").ask(Query{"b"}));

  service.stop();
  co_await undertaker.stopped();
}

int main() { troupe::run({.shards = 2}, app); }
