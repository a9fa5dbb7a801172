// A file for the workloads that read one.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace bench {

// One page of text, in the folder for temporary files, for as long as this lives.
struct ScratchFile {
  static constexpr std::size_t kSize = 4096;

  ScratchFile() { std::ofstream{path} << content; }
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() { std::filesystem::remove(path); }

  const std::string content = std::string(kSize, 'x');
  const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("troupe-bench-" + std::to_string(std::random_device{}()));
};

}  // namespace bench
