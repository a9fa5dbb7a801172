// Three ways to keep slow calls off the shards: await a job, get its result as a message, or give
// an object that blocks a home on the pool.

#include <string>
#include <thread>
#include <troupe/troupe.hpp>
#include <vector>

using namespace std::chrono_literals;

std::size_t weigh(const std::string& text) {
  std::this_thread::sleep_for(5ms);
  return text.size();
}

// Stands for a database, or any library that blocks and is not thread-safe.
class Archive {
 public:
  explicit Archive(const std::string& name) { fmt::print("opening {}\n", name); }

  std::size_t save(std::string page) {
    std::this_thread::sleep_for(5ms);
    pages_.push_back(std::move(page));
    return pages_.size();
  }

 private:
  std::vector<std::string> pages_;
};

struct Parcel {
  std::string content;
};
struct Weight {
  std::size_t grams;
};

class Scale : public troupe::Actor<Scale> {
 public:
  void on(Parcel parcel) {
    offload([](Parcel heavy) { return Weight{weigh(heavy.content)}; }, std::move(parcel));
  }
  static void on(Weight weight) { fmt::print("the parcel weighs {} g\n", weight.grams); }
};

troupe::Task<> app() {
  const std::size_t grams = co_await troupe::blocking(weigh, "a letter");
  fmt::print("the letter weighs {} g\n", grams);

  troupe::spawn<Scale>().send(Parcel{"a brick"});

  troupe::Blocking<Archive> archive{"letters"};
  const std::size_t pages = co_await archive.call(&Archive::save, "dear Ada");
  fmt::print("the archive has {} page\n", pages);
}

int main() { troupe::run(app); }
