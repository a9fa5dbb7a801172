#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace aids {

/// A new folder, removed with all that is in it.
class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / "troupe-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

/// Lines from a descriptor, which it closes. It throws after a minute of silence.
class LineSource {
 public:
  explicit LineSource(int descriptor) : descriptor_(descriptor) {}
  LineSource(const LineSource&) = delete;
  ~LineSource() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Nothing at the end of input.
  std::optional<std::string> next() {
    while (unread_.find('\n') == std::string::npos) {
      pollfd interest{descriptor_, POLLIN, 0};
      if (poll(&interest, 1, 60'000) == 0) throw std::runtime_error("silence after: " + last_);
      char bytes[4096];
      const ssize_t count = read(descriptor_, bytes, sizeof bytes);
      if (count <= 0) return std::nullopt;
      unread_.append(bytes, static_cast<std::size_t>(count));
    }
    last_ = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, last_.size() + 1);
    return last_;
  }

  /// Skips to the next line that contains `text`.
  std::string skip_to(const std::string& text) {
    while (const auto line = next()) {
      if (line->find(text) != std::string::npos) return *line;
    }
    throw std::runtime_error("no '" + text + "' before the end; the last line was: " + last_);
  }

 private:
  int descriptor_;
  std::string unread_;
  std::string last_;
};

/// A child process, killed when this goes. `output` is both its standard output and error.
class Program {
 public:
  explicit Program(std::vector<std::string> words) : output(start(std::move(words))) {}
  Program(const Program&) = delete;
  ~Program() {
    signal(SIGKILL);
    wait();
  }

  void signal(int number) const {
    if (!status_) kill(id_, number);
  }

  /// Returns once it really stands still.
  void freeze() const {
    signal(SIGSTOP);
    waitpid(id_, nullptr, WUNTRACED);
  }
  void thaw() const { signal(SIGCONT); }

  /// Gives its exit code, or -1 if a signal ended it.
  int wait() {
    if (int status = 0; !status_ && waitpid(id_, &status, 0) == id_) status_ = status;
    return status_ && WIFEXITED(*status_) ? WEXITSTATUS(*status_) : -1;
  }

 private:
  int start(std::vector<std::string> words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    int ends[2];
    if (pipe(ends) != 0) throw std::runtime_error("cannot make a pipe");
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    id_ = fork();
    if (id_ < 0) throw std::runtime_error("cannot start " + words[0]);
    if (id_ == 0) {
      dup2(ends[1], STDOUT_FILENO);
      dup2(ends[1], STDERR_FILENO);
      // nats.c leaves its sockets open to children, which would keep them alive.
      for (int descriptor = 3; descriptor < 1024; ++descriptor) close(descriptor);
      execvp(arguments[0], arguments.data());
      _exit(127);
    }
    close(ends[1]);
    return ends[0];
  }

  pid_t id_ = 0;
  std::optional<int> status_;

 public:
  LineSource output;
};

}  // namespace aids
