#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// Named numbers, as of one moment. A plain value: add the application's own before printing it.
class Metrics {
 public:
  using Labels = std::map<std::string, std::string>;

  enum class Kind : std::uint8_t {
    counter,  ///< only ever grows
    gauge,
  };

  /// The values that share a name.
  struct Family {
    Kind kind = Kind::gauge;
    std::string help;
    std::map<Labels, double> values;
  };

  /// Both add to what is already there under these labels. They throw `Misuse` for a name that
  /// Prometheus would refuse; a counter's must end in `_total`, and a gauge's must not. The help
  /// and the labels' values may be any text.
  template <class Number>
  void counter(std::string_view name, std::string_view help, Number value, Labels labels = {}) {
    add(Kind::counter, name, help, static_cast<double>(value), std::move(labels));
  }
  template <class Number>
  void gauge(std::string_view name, std::string_view help, Number value, Labels labels = {}) {
    add(Kind::gauge, name, help, static_cast<double>(value), std::move(labels));
  }

  /// Adds every value of `other`, with `labels` as well as its own.
  void merge(const Metrics& other, const Labels& labels = {});

  /// The sum of the values of `name` that have all of `labels`. Zero if there are none.
  [[nodiscard]] double total(std::string_view name, const Labels& labels = {}) const;
  [[nodiscard]] const std::map<std::string, Family, std::less<>>& families() const {
    return families_;
  }

 private:
  void add(Kind kind, std::string_view name, std::string_view help, double value, Labels labels);

  std::map<std::string, Family, std::less<>> families_;
};

/// The text that Prometheus scrapes. Serve it as `prometheus_content_type`.
std::string to_prometheus(const Metrics& metrics);
inline constexpr std::string_view prometheus_content_type =
    "text/plain; version=0.0.4; charset=utf-8";

}  // namespace troupe
