#include "troupe/files.hpp"

#include <random>

#include "runtime_aids.hpp"

namespace {
namespace file_access {

namespace files = troupe::files;
namespace fs = std::filesystem;
using aids::error_from;
using files::File;
using files::FileError;
using files::Mode;
using files::Path;
using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using troupe::Task;

class Files : public testing::Test {
 public:
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  template <class App>
  static void run(App app) {
    troupe::run({.shards = 1}, app);
  }

  const Path folder =
      fs::temp_directory_path() / fmt::format("troupe-files-{:x}", std::random_device{}());
  const Path path = folder / "data.bin";
};

TEST_F(Files, WholeFilesComeBackAsWritten) {
  run([&]() -> Task<> {
    std::mt19937 random{3};
    for (const std::size_t size : {300'000U, 16'385U, 16'384U, 1U, 0U}) {
      std::string content(size, '\0');
      for (char& byte : content) byte = static_cast<char>(random());
      co_await files::write(path, content);
      EXPECT_TRUE(co_await files::read(path) == content);
      EXPECT_TRUE(co_await files::read(path, size) == content);
      EXPECT_TRUE(co_await files::read(path, SIZE_MAX) == content);
    }
  });
}

TEST_F(Files, AnOpenFileRunsItsCallsInOrder) {
  run([&]() -> Task<> {
    const File file = co_await File::open(path, Mode::fresh);
    co_await troupe::when_all(file.write(0, "hello world"), file.write(6, "W"), file.sync());
    EXPECT_EQ(co_await file.read(4, 3), "o W");
    EXPECT_EQ(co_await file.read(6, SIZE_MAX), "World");
    EXPECT_EQ(co_await file.read(100, 5), "");
    co_await file.resize(5);
    EXPECT_EQ(co_await file.size(), 5U);
    co_await file.close();
    EXPECT_THAT(co_await error_from<FileError>(file.read(0, 1)), HasSubstr("it is closed"));
    static_cast<void>((co_await File::open(path, Mode::update)).write(5, "!"));
  });
  run([&]() -> Task<> {
    EXPECT_EQ(co_await (co_await File::open(path, Mode::create)).read(0, 10), "hello!");
    EXPECT_EQ(co_await (co_await File::open(path, Mode::overwrite)).size(), 0U);
  });
}

TEST_F(Files, ReplaceNeverShowsAMixtureAndLeavesNothingBehind) {
  run([&]() -> Task<> {
    co_await files::replace(path, std::string(100'000, 'a'));
    for (const char letter : {'b', 'c', 'd'}) {
      auto replaced = files::replace(path, std::string(100'000, letter));
      while (!replaced.is_ready()) {
        const std::string seen = co_await files::read(path);
        EXPECT_TRUE(seen == std::string(100'000, seen.at(0)));
      }
      co_await replaced;
      EXPECT_EQ((co_await files::read(path)).at(0), letter);
    }
    EXPECT_THAT(co_await files::list(folder),
                ElementsAre(FieldsAre("data.bin", files::Kind::file)));
  });
}

TEST_F(Files, FoldersCanBeMadeListedRenamedAndRemoved) {
  run([&]() -> Task<> {
    co_await files::make_folder(folder / "b" / "c");
    co_await files::make_folder(folder / "b");
    co_await troupe::when_all(files::write(path, "12345"), files::write(folder / "a", ""));
    co_await files::rename(path, folder / "a");
    EXPECT_THAT(co_await files::list(folder), ElementsAre(FieldsAre("a", files::Kind::file),
                                                          FieldsAre("b", files::Kind::folder)));
    const files::Status status = co_await files::stat(folder / "a");
    EXPECT_EQ(status.size, 5U);
    EXPECT_LT(abs(std::chrono::system_clock::now() - status.modified), std::chrono::hours{1});
    EXPECT_EQ((co_await files::stat(folder)).kind, files::Kind::folder);
    EXPECT_TRUE(co_await files::remove(folder / "a"));
    EXPECT_FALSE(co_await files::remove(folder / "a"));
    EXPECT_FALSE(co_await files::exists(folder / "a"));
    EXPECT_TRUE(co_await files::exists(folder / "b" / "c"));
  });
}

TEST_F(Files, ErrorsNameThePathAndTheCause) {
  run([&]() -> Task<> {
    const Path lost = folder / "nowhere" / "lost";
    const auto errors = co_await troupe::when_all(
        error_from<FileError>(files::write(lost, "")),
        error_from<FileError>(files::replace(lost, "")), error_from<FileError>(files::stat(lost)),
        error_from<FileError>(files::list(lost)), error_from<FileError>(File::open(lost)));
    std::apply(
        [&](auto... text) { EXPECT_THAT((std::vector{text...}), Each(HasSubstr(lost.string()))); },
        errors);
    try {
      co_await files::read(lost);
      ADD_FAILURE();
    } catch (const FileError& error) {
      EXPECT_EQ(error.path(), lost);
      EXPECT_EQ(error.code(), std::errc::no_such_file_or_directory);
    }
    co_await files::write(path, "12345");
    EXPECT_THAT(co_await error_from<FileError>(files::rename(path, lost)),
                AllOf(HasSubstr(path.string()), HasSubstr(lost.string())));
    EXPECT_THAT(co_await error_from<FileError>(files::read(path, 4)), HasSubstr("limit of 4"));
    EXPECT_THAT(co_await error_from<FileError>(File::open(path, Mode::fresh)), HasSubstr("open"));
    EXPECT_THAT(co_await error_from<FileError>((co_await File::open(path)).write(0, "x")),
                HasSubstr("cannot write"));
    EXPECT_THAT(co_await error_from<FileError>(files::read(folder)), HasSubstr("cannot read"));
    EXPECT_THAT(co_await error_from<FileError>(files::replace(folder, "")), HasSubstr("regular"));
    EXPECT_THAT(co_await error_from<FileError>(files::remove(folder)), HasSubstr("cannot remove"));
    EXPECT_THAT(co_await error_from<FileError>(files::remove(path.string() + '\0' + ".png")),
                HasSubstr("NUL"));
    EXPECT_EQ(co_await files::read(path), "12345");
  });
}

}  // namespace file_access
}  // namespace
