// A folder, served from memory: no path that a client sends ever reaches the file system.

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include "http/site.hpp"
#include "http/syntax.hpp"

namespace troupe::net::http {
namespace {

using AssetsByPath = std::map<std::string, detail::FixedResponse>;

std::string asset_name(const std::filesystem::path& path) {
  const std::u8string name = path.generic_u8string();
  return {name.begin(), name.end()};
}

std::string_view content_type_of(const std::filesystem::path& file) {
  static constexpr Header by_extension[] = {
      {".html", "text/html; charset=utf-8"},
      {".htm", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".md", "text/markdown; charset=utf-8"},
      {".csv", "text/csv; charset=utf-8"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".webmanifest", "application/manifest+json"},
      {".xml", "application/xml"},
      {".wasm", "application/wasm"},
      {".pdf", "application/pdf"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".gif", "image/gif"},
      {".webp", "image/webp"},
      {".avif", "image/avif"},
      {".ico", "image/vnd.microsoft.icon"},
      {".woff", "font/woff"},
      {".woff2", "font/woff2"},
      {".mp3", "audio/mpeg"},
      {".mp4", "video/mp4"},
  };
  const std::string extension = asset_name(file.extension());
  for (const auto& [known, type] : by_extension) {
    if (detail::equals_ignoring_case(known, extension)) return type;
  }
  return "application/octet-stream";
}

Bytes read_asset(const std::filesystem::path& file, std::size_t size) {
  ByteBuffer content;
  errno = 0;
  std::ifstream stream{file, std::ios::binary};
  if (!stream.read(content.prepare(size), static_cast<std::streamsize>(size))) {
    throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                            "cannot read " + asset_name(file));
  }
  content.commit(size);
  return content.take();
}

std::shared_ptr<const AssetsByPath> read_assets(const std::string& folder, std::size_t max_bytes) {
  const std::filesystem::path root{std::u8string{folder.begin(), folder.end()}};
  auto assets = std::make_shared<AssetsByPath>();
  std::uintmax_t total = 0;
  for (std::filesystem::recursive_directory_iterator entry{root}, end; entry != end; ++entry) {
    const std::string name = asset_name(entry->path().filename());
    if (entry->is_symlink() || (name.starts_with('.') && name != ".well-known")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      const std::uintmax_t size = entry->file_size();
      total += size;
      if (total > max_bytes) {
        throw LimitReached(fmt::format("the assets in {} exceed {} bytes", folder, max_bytes));
      }
      assets->emplace(asset_name(entry->path().lexically_relative(root)),
                      Response{200, content_type_of(*entry), read_asset(*entry, size)}
                          .header("Cache-Control", "no-cache")
                          .header("X-Content-Type-Options", "nosniff"));
    }
  }
  return assets;
}

Response find_asset(const AssetsByPath& assets, const Request& request) {
  if (request.params.empty()) throw Misuse("the route of assets() must end in {name...}");
  std::string path = request.params.back().second;
  if (path.empty() || path.ends_with('/')) path += "index.html";
  if (const auto found = assets.find(path); found != assets.end()) return found->second(request);
  if (!assets.contains(path + "/index.html")) return text("there is no such file\n", 404);
  // The page's relative links need the slash. A relative redirect cannot leave the site.
  const std::string_view sent = request.path();
  return redirect(fmt::format("./{}/{}", sent.substr(sent.rfind('/') + 1),
                              std::string_view{request.target}.substr(sent.size())),
                  307);
}

}  // namespace

Task<Handler> assets(std::string folder, std::size_t max_bytes) {
  auto loaded = co_await blocking(&read_assets, std::move(folder), max_bytes);
  co_return Handler{[loaded](const Request& request) { return find_asset(*loaded, request); }};
}

}  // namespace troupe::net::http
