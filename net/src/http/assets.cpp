// A folder, served from memory: no path that a client sends ever reaches the file system.

#include <fmt/format.h>

#include <map>
#include <memory>

#include "http/site.hpp"
#include "http/syntax.hpp"
#include "troupe/core/files.hpp"

namespace troupe::net::http {
namespace {

using AssetsByPath = std::map<std::string, detail::FixedResponse>;

std::string asset_name(const files::Path& path) {
  const std::u8string name = path.generic_u8string();
  return {name.begin(), name.end()};
}

std::string_view content_type_of(const files::Path& file) {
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

Task<std::shared_ptr<const AssetsByPath>> read_assets(files::Path root, std::size_t max_bytes) {
  auto assets = std::make_shared<AssetsByPath>();
  std::uint64_t total = 0;
  for (std::vector<files::Path> unread{root}; !unread.empty();) {
    const files::Path folder = std::move(unread.back());
    unread.pop_back();
    const std::vector<files::Entry> entries = co_await files::list(folder);
    for (const auto& [name, kind] : entries) {
      if (asset_name(name).starts_with('.') && name != ".well-known") continue;
      const files::Path path = folder / name;
      if (kind == files::Kind::folder) unread.push_back(path);
      if (kind != files::Kind::file) continue;
      total += (co_await files::stat(path)).size;
      if (total > max_bytes) {
        throw LimitReached(
            fmt::format("the assets in {} exceed {} bytes", asset_name(root), max_bytes));
      }
      const Bytes content{co_await files::read(path, max_bytes)};
      assets->emplace(asset_name(path.lexically_relative(root)),
                      Response{200, content_type_of(name), content}
                          .header("Cache-Control", "no-cache")
                          .header("X-Content-Type-Options", "nosniff"));
    }
  }
  co_return assets;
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
  auto loaded = co_await read_assets(std::u8string{folder.begin(), folder.end()}, max_bytes);
  co_return Handler{[loaded](const Request& request) { return find_asset(*loaded, request); }};
}

}  // namespace troupe::net::http
