// Arguments that would outlive what they refer to.

#include <array>
#include <cstring>
#include <functional>
#include <span>

#include "runtime_aids.hpp"

namespace {
namespace lifetimes {

using namespace std::chrono_literals;
using namespace troupe;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Login {
  char name[8];
};
struct Name {};

template <class Text>
struct User : Actor<User<Text>> {
  explicit User(Text given) : name(given) {}
  User(int /*key*/, Text given) : name(given) {}
  std::string on(Name) const { return std::string{name}; }
  static void on(Refused) { throw Error("restart"); }
  Text name;
};

TEST(Spawning, CopiesAConstArrayAndKeepsItAsLongAsTheActor) {
  const aids::CapturedLog log;
  run({.shards = 1}, []() -> Task<> {
    auto login = std::make_unique<Login>(Login{"ada"});
    const auto& name = std::as_const(*login).name;
    const auto owner = spawn<User<std::string>>(name);
    const auto viewer = spawn<User<std::string_view>>(name);
    const auto restarted = supervise<User<const char*>>({}, name);
    const Keyed<User<const char*>, int> keyed{name};
    std::memcpy(login->name, "12345678", 8);
    const auto unended = spawn<User<std::string>>(name);
    login.reset();

    restarted.send(Refused(""));
    EXPECT_EQ(co_await when_all(owner.ask(Name{}), viewer.ask(Name{}), restarted.ask(Name{}),
                                keyed[1].ask(Name{}), unended.ask(Name{})),
              std::tuple("ada", "ada", "ada", "ada", "12345678"));
  });
}

template <int>
struct Try {
  std::string text = "short";
};

struct Large {
  std::array<char, 1000> padding{};
  std::string text;
};

class Starter : public Actor<Starter> {
 public:
  explicit Starter(aids::Journal journal) : journal_(std::move(journal)) {}
  Starter(int /*key*/, aids::Journal journal) : Starter(std::move(journal)) {}

  void on(Try<0>) {
    const std::string local = "local";
    start(note(local));
  }
  void on(Try<1> given) {
    start([this, given]() -> Task<> { co_return journal_.add(given.text); }());
  }
  void on(const Try<2>& message) { start(note(message.text)); }
  void on(Try<3>) { start(note("temporary")); }
  void on(Try<4> given) { start(note_view(given.text)); }
  void on(Try<5> given) { start(note_pointer(&given.text)); }
  void on(Try<6> given) { start(measure(given.text)); }
  Task<> on(Try<7>) {
    const std::string local = "in the frame";
    co_await yield();
    start(note(local));
  }
  Task<> on(const Try<8>& message) {
    start(note(message.text));
    co_return;
  }
  void on(Try<9> given) { start(timeout_after(1h, note(given.text))); }
  void on(Try<10> given) { start(when_all(sleep(1ms), timeout_after(1h, note(given.text)))); }
  void on(Try<11> given) {
    start(
        [this, given](std::chrono::seconds) -> Task<> { co_return journal_.add(given.text); }(1s));
  }
  void on(const Large& message) { start(note(message.text)); }

  // In a plain handler, the empty lambdas and the tag are on the stack.
  void on(Login) {
    start(
        [](const aids::Journal* into) -> Task<> { co_return into->add("no captures"); }(&journal_));
    start([](Starter& self, const Name&) -> Task<> { co_await self.note("empty tag"); }(*this, {}));
    start(timeout_after(1h, note(member_)));
  }

  Task<> on(Name) {
    const std::string outliving = "outliving local";
    const auto named = [&]() -> Task<> { co_return journal_.add("outliving lambda"); };
    start(note(member_));
    start(note(*on_heap_));
    start(member_lambda_());
    start([](aids::Journal into) -> Task<> { co_return into.add("no captures"); }(journal_));
    start([this, text = std::string{"lambda itself"}] { return note(text); });
    start(note(outliving));
    const TaskHandle last = start(named());
    while (last.is_running()) co_await yield();
  }

 private:
  Task<> note(const std::string& text) { co_return journal_.add(text); }
  Task<> note_view(std::string_view text) { co_return journal_.add(std::string{text}); }
  Task<> note_pointer(const std::string* text) { co_return journal_.add(*text); }
  static Task<std::size_t> measure(const std::string& text) { co_return text.size(); }

  aids::Journal journal_;
  std::string member_ = "member";
  std::unique_ptr<std::string> on_heap_ = std::make_unique<std::string>("on the heap");
  std::function<Task<>()> member_lambda_ = [this]() -> Task<> {
    co_return journal_.add("member lambda");
  };
};

// By a ref, and by a key, whose first message is kept elsewhere.
template <class M>
void expect_refusal() {
  const aids::CapturedLog log;
  const aids::Journal journal;
  run({.shards = 1}, [&]() -> Task<> {
    spawn<Starter>(journal).send(M{});
    Keyed<Starter, int>{journal}[0].send(M{});
    co_return;
  });
  EXPECT_THAT(journal.entries(), IsEmpty()) << detail::type_name<M>;
  const auto names_the_cause = HasSubstr("gone before the task begins");
  EXPECT_THAT(log.lines(), ElementsAre(names_the_cause, names_the_cause)) << detail::type_name<M>;
}

TEST(Starting, RefusesATaskThatRefersToWhatIsGoneBeforeItBegins) {
  []<int... number>(std::integer_sequence<int, number...>) {
    (expect_refusal<Try<number>>(), ...);
  }(std::make_integer_sequence<int, 12>{});
  expect_refusal<Large>();
}

TEST(Starting, TakesATaskThatRefersToNothingButEmptyTemporaries) {
  const aids::Journal journal;
  run({.shards = 1}, [&] { return spawn<Starter>(journal).ask(Login{}, aids::patience); });
  EXPECT_THAT(journal.entries(), ElementsAre("no captures", "empty tag", "member"));
}

struct Incomplete;

Task<int> take_anything(const Incomplete&, std::pair<Incomplete, int>*, std::span<volatile int>,
                        void (&)(), void (*)(), const int (&)[1], const volatile void*,
                        int* __restrict) {
  co_return 1;
}

TEST(Tasks, TakeParametersOfAnyKind) {
  static int number = 0;
  EXPECT_EQ(run([] {
              static constexpr int array[1]{};
              return take_anything(reinterpret_cast<const Incomplete&>(number), nullptr, {},
                                   std::abort, nullptr, array, nullptr, nullptr);
            }),
            1);
}

TEST(Starting, TakesATaskThatRefersToWhatOutlivesIt) {
  const aids::Journal journal;
  run({.shards = 1}, [&] { return spawn<Starter>(journal).ask(Name{}, aids::patience); });
  EXPECT_THAT(journal.entries(),
              ElementsAre("member", "on the heap", "member lambda", "no captures", "lambda itself",
                          "outliving local", "outliving lambda"));
}

}  // namespace lifetimes
}  // namespace
