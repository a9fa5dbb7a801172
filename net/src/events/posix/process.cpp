#include "troupe/net/process.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "events/event_source.hpp"
#include "events/posix/pipe_connection.hpp"
#include "socket_error.hpp"

namespace troupe::net {
namespace {

class ExitSource final : public detail::EventQueue<Exited> {
 public:
  ExitSource(Handle exit_pipe, detail::Launch launch)
      : EventQueue(std::move(exit_pipe), "Process"), child(std::move(launch)) {}
  ~ExitSource() override { kill_unless_detached(); }

  void notify(detail::Addressee<Exited> reader) {
    if (exit_) events_ = {*exit_};
    set_reader(reader);
  }

  Task<Exited> exited() { return await_exit(shared(this)); }

  const detail::Child child;
  bool is_detached = false;

 private:
  static Task<Exited> await_exit(std::shared_ptr<ExitSource> self) {
    while (!self->exit_) {
      self->throw_if_abandoned();
      self->throw_if_failed();
      self->update();
      co_await self->changed_.wait_for_io("a child process to end");
    }
    co_return *self->exit_;
  }

  bool is_urgent() const override { return true; }
  void update_input(bool /*is_wanted*/) override { set_reading(!exit_ && !has_failed()); }

  void on_received(std::string_view /*one byte*/) override {
    const detail::ChildEnd end = child.end().value();
    exit_ = {.pid = child.pid(), .code = end.code, .signal = end.signal};
    add(*exit_);
  }
  void on_input_ended(std::error_code error) override {
    if (!exit_) EventQueue::on_input_ended(error);
  }

  void begin_closing() override {
    kill_unless_detached();
    close();
  }
  void kill_unless_detached() const {
    if (!is_detached) child.kill();
  }

  std::optional<Exited> exit_;
};

/// The system would cut the text short there, and run something else than was asked for.
std::string without_nul(std::string text, std::string_view what) {
  if (text.find('\0') == std::string::npos) return text;
  throw std::invalid_argument(fmt::format("a command's {} cannot contain a NUL byte", what));
}

detail::Launch launch_for(const Command& command) {
  if (command.program.empty()) throw std::invalid_argument("a command needs a program");
  detail::Launch launch{.words = {without_nul(command.program, "program")},
                        .inherits_environment = command.inherit_environment,
                        .directory = without_nul(command.directory, "directory")};
  for (const std::string& word : command.arguments) {
    launch.words.push_back(without_nul(word, "arguments"));
  }
  for (const auto& [name, value] : command.environment) {
    if (name.empty() || name.find('=') != std::string::npos) {
      throw std::invalid_argument(fmt::format("{:?} cannot name an environment variable", name));
    }
    launch.added_environment.push_back(
        without_nul(fmt::format("{}={}", name, value), "environment"));
  }
  return launch;
}

/// Returns the child's side. `direction` is that of this side, `ours`.
Handle join_stream(Stdio choice, Direction direction, Connection& ours) {
  if (choice == Stdio::inherit) return {};
  if (choice == Stdio::null) return detail::open_null_device();
  auto [our_end, their_end] = detail::this_driver().open_pipe();
  if (direction == Direction::write) std::swap(our_end, their_end);
  ours = detail::pipe_connection(std::move(our_end), direction, false);
  return std::move(their_end);
}

}  // namespace

Process::Process(Command command) {
  detail::Launch launch = launch_for(command);
  try {
    auto [exit_read_end, exit_write_end] = detail::this_driver().open_pipe();
    launch.exit_pipe = std::move(exit_write_end);
    launch.streams = {join_stream(command.input, Direction::write, input_),
                      join_stream(command.output, Direction::read, output_),
                      join_stream(command.errors, Direction::read, errors_)};
    auto source = std::make_shared<ExitSource>(std::move(exit_read_end), std::move(launch));
    pid_ = source->child.pid();
    source_ = detail::SourceRef{std::move(source)};
  } catch (const std::system_error& failure) {
    const std::string place =
        command.directory.empty() ? "" : fmt::format(" in {:?}", command.directory);
    throw detail::SocketError(failure.code(),
                              fmt::format("cannot start {:?}{}: {}", command.program, place,
                                          detail::describe_socket_error(failure.code())));
  }
}

void Process::set_reader(detail::Addressee<Exited> reader) {
  source_.bound<ExitSource>().notify(reader);
}

Task<Exited> Process::exited() { return source_.bound<ExitSource>().exited(); }

void Process::signal(int number) { source_.bound<ExitSource>().child.signal(number); }

void Process::detach() { source_.bound<ExitSource>().is_detached = true; }

}  // namespace troupe::net
