#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stream/stream.hpp"
#include "troupe/core/service.hpp"
#include "troupe/net/traffic.hpp"

namespace troupe::detail {

/// All the streams that are bound to one shard.
class StreamHub final : public Service {
 public:
  ~StreamHub() override;

  void on_phase(Phase entered) override;
  std::optional<std::string> holds_shutdown(Instant deadline) const override;
  void add_metrics(Metrics& into) const override;

  bool is_shutting_down() const { return phase_ != Phase::running; }

  std::unique_ptr<OutputQueue> borrow_queue();
  void give_back(std::unique_ptr<OutputQueue> queue);

  Driver& driver = this_driver();
  List<Stream> owned;
  List<Stream> closing;
  net::Traffic traffic;

 private:
  Phase phase_ = this_phase();
  std::vector<std::unique_ptr<OutputQueue>> spare_queues_;
};

}  // namespace troupe::detail
