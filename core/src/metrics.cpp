#include "troupe/core/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "troupe/timers/misuse.hpp"

namespace troupe {
namespace {

void require_metric_name(std::string_view name) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  if (name.empty() || digits.find(name[0]) != std::string_view::npos || name.starts_with("__") ||
      name.find_first_not_of(allowed) != std::string_view::npos) {
    throw Misuse(fmt::format(
        "{:?} cannot name a metric or a label: use letters, digits and _, with a letter first",
        name));
  }
}

}  // namespace

void Metrics::add(Kind kind, std::string_view name, std::string_view help, double value,
                  Labels labels) {
  require_metric_name(name);
  for (const auto& label : labels) require_metric_name(label.first);
  if (name.ends_with("_total") != (kind == Kind::counter)) {
    throw Misuse(fmt::format("metric {}: counters, and only they, end in _total", name));
  }
  Family& family = families_[std::string{name}];
  family.kind = kind;
  if (family.help.empty()) family.help = help;
  family.values[std::move(labels)] += value;
}

void Metrics::merge(const Metrics& other, const Labels& labels) {
  for (const auto& [name, family] : other.families_) {
    for (const auto& [own_labels, value] : family.values) {
      Labels all = own_labels;
      all.insert(labels.begin(), labels.end());
      add(family.kind, name, family.help, value, std::move(all));
    }
  }
}

double Metrics::total(std::string_view name, const Labels& labels) const {
  const auto family = families_.find(name);
  if (family == families_.end()) return 0;
  double sum = 0;
  for (const auto& [own_labels, value] : family->second.values) {
    if (std::ranges::includes(own_labels, labels)) sum += value;
  }
  return sum;
}

}  // namespace troupe
