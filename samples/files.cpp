// Reads and writes files without ever blocking a shard.

#include <random>
#include <troupe/files.hpp>

namespace files = troupe::files;

troupe::Task<> use(files::Path folder) {
  co_await files::make_folder(folder);
  co_await files::replace(folder / "settings.txt", "colour = green\n");
  fmt::print("{}", co_await files::read(folder / "settings.txt"));

  const auto journal = co_await files::File::open(folder / "journal", files::Mode::create);
  co_await journal.write(0, "first entry");
  co_await journal.sync();
  fmt::print("{}\n", co_await journal.read(6, 5));
  co_await journal.close();

  try {
    co_await files::read(folder / "missing.txt");
  } catch (const files::FileError& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    fmt::print("{}\n", error.what());
  }

  for (const auto& entry : co_await files::list(folder))
    co_await files::remove(folder / entry.name);
  co_await files::remove(folder);
}

int main() {
  const auto name = fmt::format("troupe-sample-{}", std::random_device{}());
  troupe::run([&] { return use(std::filesystem::temp_directory_path() / name); });
}
