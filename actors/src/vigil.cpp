#include "vigil.hpp"

#include <utility>

#include "troupe/actors/stage/extras.hpp"

namespace troupe::detail {

// The half that waits on the target's shard. Only the vigil's shard touches `vigil`.
class Vigil::Lookout final : public Watcher {
 public:
  // Brings the news home when it is destroyed, which also covers a target whose runtime has gone.
  class Errand {
   public:
    Errand() = default;
    explicit Errand(std::shared_ptr<Lookout> lookout) : lookout_(std::move(lookout)) {}
    Errand(Errand&&) noexcept = default;
    Errand& operator=(Errand&&) noexcept = default;
    ~Errand() { report(nullptr); }

    void begin(Id target) {
      Lookout& lookout = *lookout_;
      lookout.errand_ = std::move(*this);
      add_watcher(target, lookout);
    }

    void report(std::exception_ptr error) {
      if (!lookout_) return;
      const Id home = port_id(lookout_->home_);
      post_call(home, [lookout = std::move(lookout_), kept = std::move(error)]() mutable {
        Vigil* waiting = lookout->vigil;
        if (waiting == nullptr) return;
        waiting->lookout_.reset();
        lookout->has_seen_start_ ? waiting->on_target_started()
                                 : waiting->on_target_ended(std::move(kept));
      });
    }

    void abandon() { lookout_.reset(); }

   private:
    std::shared_ptr<Lookout> lookout_;
  };

  Lookout(Vigil& owner, bool reports_errors, Milestone until)
      : vigil(&owner), reports_errors_(reports_errors), until_(until) {}
  ~Lookout() = default;

  void withdraw() {
    unlink();
    errand_.abandon();
  }

  Vigil* vigil;

 private:
  void on_started() noexcept override {
    if (until_ != Milestone::start) return;
    unlink();
    has_seen_start_ = true;
    Errand{std::move(errand_)}.report(nullptr);
  }
  void on_ended(Id /*actor*/, const std::exception_ptr& error) noexcept override {
    Errand{std::move(errand_)}.report(error);
  }
  [[nodiscard]] bool reports_errors() const override { return reports_errors_; }

  Errand errand_;
  std::uint32_t home_ = here->port;
  bool reports_errors_;
  Milestone until_;
  bool has_seen_start_ = false;
};

Vigil::Vigil(Id target, bool reports_errors, Milestone until)
    : target_(target), lookout_(std::make_shared<Lookout>(*this, reports_errors, until)) {
  Lookout::Errand errand{lookout_};
  if (target.port() == here->port) {
    errand.begin(target);
  } else {
    post_call(target, [target, kept = std::move(errand)]() mutable { kept.begin(target); });
  }
}

Vigil::~Vigil() {
  if (!lookout_) return;
  lookout_->vigil = nullptr;
  if (target_.port() == here->port) {
    lookout_->withdraw();
  } else {
    post_call(target_, [lookout = std::move(lookout_)] { lookout->withdraw(); });
  }
}

}  // namespace troupe::detail
