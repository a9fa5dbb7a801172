#include "http/with_boost/response_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>

#include "http/with_boost/parser.hpp"
#include "troupe/core/service.hpp"

namespace troupe::detail {
namespace {

class DateHeader final : public Service {
 public:
  std::string_view line() {
    const Instant time = here->alarms->last_reading();
    if (time >= stale_at_) refresh(time);
    return line_;
  }

 private:
  void refresh(Instant time) {
    namespace chrono = std::chrono;
    constexpr std::array days{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    constexpr std::array months{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    // A simulation must give the same bytes whenever it runs.
    const bool is_real = &here->alarms->clock() == &real_clock();
    const chrono::sys_time<Duration> wall{
        is_real ? Duration{chrono::system_clock::now().time_since_epoch()}
                : time.time_since_epoch()};
    const auto second = chrono::floor<chrono::seconds>(wall);
    const auto day = chrono::floor<chrono::days>(second);
    const chrono::year_month_day date{day};
    const chrono::hh_mm_ss clock{second - day};
    line_ =
        fmt::format("Date: {}, {:02} {} {} {:02}:{:02}:{:02} GMT\r\n",
                    days[chrono::weekday{day}.c_encoding()], static_cast<unsigned>(date.day()),
                    months[static_cast<unsigned>(date.month()) - 1], static_cast<int>(date.year()),
                    clock.hours().count(), clock.minutes().count(), clock.seconds().count());
    stale_at_ = time + (second + chrono::seconds{1} - wall);
  }

  Instant stale_at_ = Instant::min();
  std::string line_;
};

std::string_view connection_header(int status, ResponseForm form) {
  if (status == 101) return "Connection: Upgrade\r\n";
  if (!form.keeps_alive) return "Connection: close\r\n";
  if (status == 426) return "Connection: Upgrade\r\n";
  return form.is_http_1_0 ? "Connection: keep-alive\r\n" : "";
}

}  // namespace

void write_response(net::Connection& peer, const net::http::Response& response, ResponseForm form) {
  const int status = response.status();
  const bool may_have_body = status != 101 && status != 204 && status != 304;
  fmt::memory_buffer head;
  const auto append = [&head](const auto&... parts) {
    (head.append(std::string_view{parts}), ...);
  };
  append("HTTP/1.1 ", fmt::format_int{status}.c_str(), " ", http_status_phrase(status), "\r\n",
         service<DateHeader>().line(), response.headers().text(), connection_header(status, form));
  if (may_have_body) {
    append("Content-Length: ", fmt::format_int{response.body().size()}.c_str(), "\r\n");
  }
  append("\r\n");
  peer.write(std::string_view{head.data(), head.size()});
  if (may_have_body && !form.is_head) peer.write(response.body());
}

}  // namespace troupe::detail
