#include "transfer.hpp"
#include "troupe/core/blocking_object.hpp"

namespace troupe::files {

class OpenFile {
 public:
  OpenFile(Path path, Mode mode)
      : path_(std::move(path)),
        handle_(attempt("open", path_, [&] { return system::open(path_, mode); })) {}

  std::string read(std::uint64_t offset, std::size_t count) {
    return use("read", [&] { return read_range(handle_, offset, count); });
  }
  void write(std::uint64_t offset, const std::string& content) {
    use("write", [&] { write_all(handle_, offset, content); });
  }
  std::uint64_t size() {
    return use("get the size of", [&] { return system::size(handle_); });
  }
  void resize(std::uint64_t size) {
    use("resize", [&] { system::resize(handle_, size); });
  }
  void sync() {
    use("sync", [&] { system::sync(handle_); });
  }
  void close() {
    if (handle_) use("close", [&] { system::close(std::move(handle_)); });
  }

 private:
  template <class Call>
  std::invoke_result_t<Call> use(std::string_view verb, Call call) {
    if (!handle_) {
      throw FileError(verb, path_, make_error_code(std::errc::bad_file_descriptor), "it is closed");
    }
    return attempt(verb, path_, call);
  }

  Path path_;
  Handle handle_;
};

struct File::Shared : Blocking<OpenFile> {
  using Blocking::Blocking;
};

Task<File> File::open(Path path, Mode mode) {
  auto shared = std::make_shared<Shared>(std::move(path), mode);
  co_await shared->ready();
  co_return File{std::move(shared)};
}

const File::Shared& File::shared() const {
  if (!shared_) throw Misuse("this File is empty: it was moved from");
  return *shared_;
}

Future<std::string> File::read(std::uint64_t offset, std::size_t count) const {
  return shared().call(&OpenFile::read, offset, count);
}

Future<> File::write(std::uint64_t offset, std::string content) const {
  return shared().call(&OpenFile::write, offset, std::move(content));
}

Future<std::uint64_t> File::size() const { return shared().call(&OpenFile::size); }
Future<> File::resize(std::uint64_t size) const { return shared().call(&OpenFile::resize, size); }
Future<> File::sync() const { return shared().call(&OpenFile::sync); }
Future<> File::close() const { return shared().call(&OpenFile::close); }

}  // namespace troupe::files
