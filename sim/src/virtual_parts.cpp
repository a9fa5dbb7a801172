#include "virtual_parts.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <vector>

#include "troupe/core/shard/port.hpp"

namespace troupe::detail {
namespace {

class VirtualExchange final : public Exchange {
 public:
  VirtualExchange(Timeline& timeline, unsigned shards)
      : timeline_(timeline), paths_(std::size_t{shards} * shards), arrived_(shards) {
    // Pairs differ, so that a detour by a third shard can be the quicker way.
    for (Path& path : paths_) path.longest_delay = Duration{32 << timeline.random.below(11)};
  }

  ~VirtualExchange() override {
    for (BlockQueue& blocks : arrived_) blocks.discard();
    for (Path& path : paths_) path.blocks.discard();
  }

  void send(unsigned from, unsigned to, Block* block) override {
    Path& path = paths_[(from * arrived_.size()) + to];
    path.blocks.push_back(block);
    path.port = here->first_port + to;
    const Duration delay = timeline_.random.between(Duration{}, path.longest_delay);
    timeline_.schedule(timeline_.after(delay), [this, &path] {
      arrived_[path.port % max_shards].push_back(path.blocks.pop_front());
      Port::at(path.port).ring();
    });
  }

  std::size_t receive(unsigned to, std::span<Block*> blocks) override {
    std::size_t count = 0;
    while (count < blocks.size() && !arrived_[to].empty()) {
      blocks[count++] = arrived_[to].pop_front();
    }
    return count;
  }

 private:
  struct Path {
    BlockQueue blocks;
    Duration longest_delay{};
    std::uint32_t port = 0;
  };

  Timeline& timeline_;
  std::vector<Path> paths_;
  std::vector<BlockQueue> arrived_;
};

class VirtualPool final : public Pool {
 public:
  VirtualPool(Timeline& timeline, const sim::Options& options)
      : timeline_(timeline),
        longest_job_(options.longest_job),
        threads_(options.pool_threads),
        executed_(options.shards) {}

  ~VirtualPool() override {
    for (Job* job : waiting_) job->drop();
    for (Job* job : running_) job->drop();
    for (const auto& jobs : executed_) {
      for (Job* job : jobs) job->drop();
    }
  }

  void submit(unsigned /*shard*/, Allowance allowance, std::span<Job*> jobs) override {
    for (Job* job : jobs) {
      if (allowance == Allowance::lookup) {
        begin(job, false);
      } else {
        waiting_.push_back(job);
      }
    }
    fill_threads();
  }

  std::size_t collect(unsigned shard, std::span<Job*> jobs) override {
    std::size_t count = 0;
    for (auto& done = executed_[shard]; count < jobs.size() && !done.empty(); done.pop_front()) {
      jobs[count++] = done.front();
    }
    return count;
  }

 private:
  void fill_threads() {
    for (; busy_threads_ < threads_ && !waiting_.empty(); waiting_.pop_front()) {
      ++busy_threads_;
      begin(waiting_.front(), true);
    }
  }

  // Most jobs are quick, so that they race the shards and not only each other.
  void begin(Job* job, bool takes_thread) {
    const Duration longest = longest_job_.length() / (1 << timeline_.random.below(12));
    const auto entry = running_.insert(running_.end(), job);
    timeline_.schedule(timeline_.after(timeline_.random.between(Duration{}, longest)),
                       [this, entry, job, takes_thread] {
                         running_.erase(entry);
                         execute_job(*job);
                         executed_[job->port % max_shards].push_back(job);
                         Port::at(job->port).ring();
                         if (takes_thread) --busy_threads_;
                         fill_threads();
                       });
  }

  Timeline& timeline_;
  Delay longest_job_;
  unsigned threads_;
  unsigned busy_threads_ = 0;
  std::deque<Job*> waiting_;
  std::list<Job*> running_;
  std::vector<std::deque<Job*>> executed_;  // by shard
};

}  // namespace

std::unique_ptr<Exchange> make_virtual_exchange(Timeline& timeline, unsigned shards) {
  return std::make_unique<VirtualExchange>(timeline, shards);
}

std::unique_ptr<Pool> make_virtual_pool(Timeline& timeline, const sim::Options& options) {
  return std::make_unique<VirtualPool>(timeline, options);
}

}  // namespace troupe::detail
