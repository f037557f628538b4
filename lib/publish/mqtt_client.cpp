#include "publish/mqtt_client.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "publish/mqtt_connection.hpp"
#include "publish/topic.hpp"

namespace agelens {
namespace {

using namespace std::chrono_literals;
using Clock = MqttMessage::Clock;

constexpr size_t kWindow = 16;  // Messages under way. These can no longer be dropped or expire.
constexpr int kMostTries = 4;
constexpr auto kPatience = 10s;
constexpr auto kFirstPause = 250ms;
constexpr auto kLongestPause = 4000ms;
constexpr auto kPauseAfterRefusal = 30000ms;

bool publishable(const std::string& topic) {
  return !topic.empty() && mosquitto_pub_topic_check(topic.c_str()) == MOSQ_ERR_SUCCESS &&
         mosquitto_validate_utf8(topic.data(), static_cast<int>(topic.size())) == MOSQ_ERR_SUCCESS;
}

}  // namespace

/// The client's state and its thread's work. The thread shares it, since a lookup or a connect
/// cannot be interrupted and may outlive the client.
class MqttClient::Courier {
 public:
  explicit Courier(MqttSettings settings)
      : settings_(std::move(settings)), outbox_(settings_.queue_bytes) {
    if (wake_ < 0) throw Error("cannot make an MQTT client: too many open files");
    announce("online");
  }
  ~Courier() { close(wake_); }
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  void add(MqttMessage message) {
    const std::scoped_lock lock(mutex_);
    if (!publishable(message.topic)) {
      ++invalid_;
      return;
    }
    outbox_.add(std::move(message));
    if (connected_) eventfd_write(wake_, 1);
  }

  MqttStatus status() {
    const std::scoped_lock lock(mutex_);
    outbox_.expire(Clock::now());
    return {connected_,       problem_, waiting(), sent_, outbox_.dropped() + invalid_,
            outbox_.expired()};
  }

  void flush(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    const uint64_t failures = failures_;
    hurry_ = !connected_;
    changed_.notify_all();
    changed_.wait_for(lock, timeout,
                      [&] { return failures_ != failures || (connected_ && waiting() == 0); });
  }

  /// Returns whether the thread has left its work.
  bool stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    eventfd_write(wake_, 1);
    changed_.notify_all();
    if (changed_.wait_for(lock, 1500ms, [&] { return stopped_; })) return true;
    abandoned_ = true;
    eventfd_write(wake_, 1);
    return changed_.wait_for(lock, 500ms, [&] { return stopped_; });
  }

  void run() {
    std::unique_lock lock(mutex_);
    for (bool last = false; !last;) {
      last = stopping_;
      hurry_ = false;
      lock.unlock();
      const std::string problem = attempt();
      lock.lock();
      take_back();
      connected_ = false;
      if (problem.empty()) break;
      problem_ = fmt::format("MQTT broker {}: {}", settings_.broker.name(), problem);
      ++failures_;
      changed_.notify_all();
      changed_.wait_for(lock, pause_, [&] { return stopping_ || hurry_; });
      pause_ = std::min(2 * pause_, kLongestPause);
      if (abandoned_) break;
    }
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  struct UnderWay {
    MqttMessage message;
    int id = 0;
  };

  [[nodiscard]] size_t waiting() const { return outbox_.size() + under_way_.size(); }

  void announce(const char* state) {
    if (settings_.availability_topic.empty()) return;
    outbox_.add({.topic = settings_.availability_topic, .payload = state, .retained = true});
  }

  void take_back() {
    // A broker hangs up on a message that is too large for it, which must not block the rest.
    // Acknowledgements of those before it can be lost with the connection, so blame the largest.
    const auto suspect = std::ranges::max_element(under_way_, {}, [](const UnderWay& entry) {
      return std::pair(!entry.message.retained, entry.message.payload.size());
    });
    if (suspect != under_way_.end() && !suspect->message.retained &&
        ++suspect->message.tries == kMostTries) {
      under_way_.erase(suspect);
      ++invalid_;
    }
    for (; !under_way_.empty(); under_way_.pop_back()) {
      outbox_.put_back(std::move(under_way_.back().message));
    }
  }

  /// One connection. Returns what ended it, or nothing after a stop.
  std::string attempt() {
    try {
      connection_.open(settings_.broker, {settings_.availability_topic, "offline"});
      heard_at_ = Clock::now();
      while (step(connection_.exchange(wake_, 1s))) {
      }
      return "";
    } catch (const std::exception& error) {
      if (dynamic_cast<const BrokerRefused*>(&error) != nullptr) pause_ = kPauseAfterRefusal;
      connection_.close(false);
      return error.what();
    }
  }

  /// Takes in the news and sends what the window allows. Returns false once closed.
  bool step(const MqttConnection::News& news) {
    eventfd_t ignored = 0;
    eventfd_read(wake_, &ignored);
    std::unique_lock lock(mutex_);
    const auto now = Clock::now();
    if (news.accepted || !news.acknowledged.empty() || (connected_ && under_way_.empty())) {
      heard_at_ = now;
    }
    if (now - heard_at_ > kPatience) throw Error("it does not answer");
    for (const int id : news.acknowledged) {
      sent_ += std::erase_if(under_way_, [&](const UnderWay& entry) { return entry.id == id; });
      pause_ = kFirstPause;
    }
    if (news.accepted) {
      connected_ = true;
      problem_.clear();
      outbox_.repeat_retained();
    }
    // The will of an earlier connection can come late, and must not have the last word.
    if (news.heard == "offline" && !stopping_) {
      outbox_.put_back({.topic = settings_.availability_topic, .retained = true});
    }
    outbox_.expire(now);
    if (stopping_ && connected_ && waiting() == 0) announce("offline");
    const size_t first_new = under_way_.size();
    while (connected_ && under_way_.size() < kWindow) {
      auto message = outbox_.take();
      if (!message) break;
      under_way_.push_back({std::move(*message)});
    }
    const bool finished = stopping_ && connected_ && waiting() == 0;
    const bool closing = finished || abandoned_;
    changed_.notify_all();
    lock.unlock();

    if (closing) {
      connection_.close(finished);
      return false;
    }
    for (size_t i = first_new; i < under_way_.size(); ++i) {
      under_way_[i].id = connection_.publish(under_way_[i].message);
    }
    if (news.accepted && !settings_.availability_topic.empty()) {
      connection_.subscribe(settings_.availability_topic);
    }
    return true;
  }

  const MqttSettings settings_;

  // The thread's own.
  MqttConnection connection_;
  Clock::time_point heard_at_;
  std::chrono::milliseconds pause_ = kFirstPause;

  std::mutex mutex_;
  std::condition_variable changed_;
  Outbox outbox_;
  std::vector<UnderWay> under_way_;  ///< Only the thread changes it, and resizes it locked.
  std::string problem_;
  uint64_t sent_ = 0;
  uint64_t invalid_ = 0;
  uint64_t failures_ = 0;
  bool connected_ = false;
  bool hurry_ = false;
  bool stopping_ = false;
  bool abandoned_ = false;
  bool stopped_ = false;
  const int wake_ = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
};

MqttClient::MqttClient(MqttSettings settings) {
  settings.broker.check();
  if (!settings.availability_topic.empty()) check_topic(settings.availability_topic);
  courier_ = std::make_shared<Courier>(std::move(settings));
  thread_ = std::thread([courier = courier_] {
    // The host's signals are not for this thread, and this thread's SIGPIPE is not for the host.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    courier->run();
  });
}

MqttClient::~MqttClient() {
  if (courier_->stop()) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void MqttClient::publish(std::string topic, std::string payload) {
  courier_->add({std::move(topic), std::move(payload)});
}

void MqttClient::publish_urgent(std::string topic, std::string payload,
                                std::chrono::milliseconds lifetime) {
  courier_->add({std::move(topic), std::move(payload), false, Clock::now() + lifetime});
}

void MqttClient::retain(std::string topic, std::string payload) {
  courier_->add({std::move(topic), std::move(payload), true});
}

MqttStatus MqttClient::flush(std::chrono::milliseconds timeout) {
  courier_->flush(timeout);
  return status();
}

MqttStatus MqttClient::status() const {
  return courier_->status();
}

}  // namespace agelens
