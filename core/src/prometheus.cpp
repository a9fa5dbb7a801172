// Prometheus's text format, version 0.0.4.

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "troupe/core/metrics.hpp"

namespace troupe {
namespace {

// The length of the well-formed UTF-8 character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  const auto byte = [text](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  if (byte(0) < 0x80) return 1;
  if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
  const std::size_t length = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  unsigned code = byte(0) & (0x7fU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(at) & 0x3f);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return is_overlong || (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff ? 0 : length;
}

// One byte that is not UTF-8 would make Prometheus refuse the whole page.
std::string escaped_for_prometheus(std::string_view text, std::string_view special) {
  std::string escaped;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) {
      escaped += "\xef\xbf\xbd";
    } else if (special.find(text[0]) != std::string_view::npos) {
      escaped += {'\\', text[0] == '\n' ? 'n' : text[0]};
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return escaped;
}

std::string prometheus_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

std::string prometheus_labels(const Metrics::Labels& labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    text += fmt::format("{}{}=\"{}\"", text.empty() ? '{' : ',', name,
                        escaped_for_prometheus(value, "\\\n\""));
  }
  return text.empty() ? text : text + '}';
}

}  // namespace

std::string to_prometheus(const Metrics& metrics) {
  std::string text;
  for (const auto& [name, family] : metrics.families()) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name,
                        escaped_for_prometheus(family.help, "\\\n"),
                        family.kind == Metrics::Kind::counter ? "counter" : "gauge");
    for (const auto& [labels, value] : family.values) {
      text += fmt::format("{}{} {}\n", name, prometheus_labels(labels), prometheus_number(value));
    }
  }
  return text;
}

}  // namespace troupe
