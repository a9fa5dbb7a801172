#include <sys/stat.h>

#include <random>

#include "runtime_aids.hpp"
#include "troupe/files.hpp"

namespace {
namespace special_files {

namespace files = troupe::files;
namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(SpecialFiles, ReplaceKeepsLinksAndPermissionsAndNoReadIsEndless) {
  const fs::path folder =
      fs::temp_directory_path() / fmt::format("troupe-special-{:x}", std::random_device{}());
  fs::create_directory(folder);
  fs::create_symlink("secret", folder / "link");
  fs::create_symlink("loop", folder / "loop");
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);

  troupe::run({.shards = 1}, [&]() -> troupe::Task<> {
    constexpr auto permissions = fs::perms::owner_all | fs::perms::group_read;
    co_await files::replace(folder / "link", "first");
    fs::permissions(folder / "secret", permissions);
    co_await files::replace(folder / "link", "second");
    EXPECT_EQ(co_await files::read(folder / "secret"), "second");
    EXPECT_EQ(fs::status(folder / "secret").permissions(), permissions);
    EXPECT_EQ((co_await files::list(folder)).at(0).kind, files::Kind::link);

    using aids::error_from;
    using files::FileError;
    EXPECT_THAT(co_await error_from<FileError>(files::replace(folder / "loop", "")),
                HasSubstr("symbolic links"));
    EXPECT_THAT(co_await error_from<FileError>(files::read(folder / "pipe")), HasSubstr("pipe"));
    EXPECT_THAT(co_await error_from<FileError>(files::read("/dev/zero", 100'000)),
                HasSubstr("larger than the limit"));
  });
  fs::remove_all(folder);
}

}  // namespace special_files
}  // namespace
