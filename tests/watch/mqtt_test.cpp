#include <fmt/core.h>
#include <gtest/gtest.h>

#include <csignal>
#include <random>

#include "publish/mqtt_client.hpp"
#include "publish/outbox.hpp"
#include "publish/topic.hpp"
#include "rig/server.hpp"
#include "rig/subscriber.hpp"
#include "support/expect.hpp"

namespace agelens::testing {
namespace {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

MqttSettings settings_for(const Mosquitto& broker) {
  return {.broker = Broker::at(broker.address()), .availability_topic = "t/available"};
}

TEST(Topic, AnyNameIsOneLevelOfItsOwn) {
  EXPECT_EQ(topic_level("Tür 1"), "Tür 1");
  EXPECT_EQ(topic_level("$a/b+#%"), "%24a%2Fb%2B%23%25");
  std::mt19937 random(1);
  const std::string letters("a/+#$%2F\0\n\xff\xc3\xbc", 13);
  std::map<std::string, std::string> names;
  for (int i = 0; i < 3000; ++i) {
    std::string name(random() % 5, ' ');
    for (char& letter : name) letter = letters[random() % letters.size()];
    const std::string level = topic_level(name);
    EXPECT_NO_THROW(check_topic(level));
    EXPECT_EQ(level.find('/'), std::string::npos);
    EXPECT_EQ(names.emplace(level, name).first->second, name);
  }
}

TEST(Topic, WildcardsAreRefused) {
  for (const char* topic : {"", "a/#", "a/+/b", "$SYS/a", "a\nb"}) {
    EXPECT_THROW(check_topic(topic), Error) << topic;
  }
}

TEST(Broker, ReadsAddresses) {
  EXPECT_EQ(Broker::at("hub").name(), "hub:1883");
  EXPECT_EQ(Broker::at("tcp://hub:5/").name(), "hub:5");
  EXPECT_EQ(Broker::at("MQTTS://hub").name(), "hub:8883");
  EXPECT_EQ(Broker::at("[::1]:7").host, "::1");
  EXPECT_EQ(Broker::at("mqtt://[::1]").name(), "[::1]:1883");
  for (const char* wrong : {"", ":1", "hub:", "hub:0", "hub:70000", "hub:1x", "ws://hub", "a/b"}) {
    EXPECT_THROW(Broker::at(wrong), Error) << wrong;
  }
  EXPECT_FALSE(holds(error_of([] { Broker::at("mqtt://me:secret@hub"); }), "secret"));
}

TEST(Outbox, DropsTheOldestPlainMessagesAndNoOthers) {
  Outbox outbox(5000);
  outbox.add({"state", "old", true});
  outbox.add({"alert", "", false, MqttMessage::Clock::now() + 1h});
  for (int i = 0; i < 100; ++i) outbox.add({std::to_string(i), std::string(1000, 'x')});
  outbox.add({"state", "new", true});
  Texts order;
  while (const auto message = outbox.take()) {
    order.push_back(message->topic + (message->retained ? message->payload : ""));
  }
  EXPECT_EQ(order, (Texts{"alert", "statenew", "96", "97", "98", "99"}));
  EXPECT_EQ(outbox.dropped(), 96);
}

TEST(Mqtt, DeliversInOrderAndSaysGoodbyeLast) {
  const Mosquitto broker;
  const Subscriber subscriber(broker.port());
  Texts expected = {"online"};
  {
    MqttClient client(settings_for(broker));
    for (int i = 0; i < 200; ++i) client.publish("t/n", expected.emplace_back(std::to_string(i)));
    EXPECT_EQ(client.flush(45s).sent, 201);
  }
  expected.emplace_back("offline");
  ASSERT_TRUE(subscriber.sees("t/available", "offline"));
  EXPECT_EQ(subscriber.payloads("t/#"), expected);
}

TEST(Mqtt, OutlastsAnAbsentBroker) {
  Mosquitto broker;
  MqttSettings settings = settings_for(broker);
  settings.queue_bytes = 10000;
  MqttClient client(settings);
  client.retain("t/state", "kept");
  ASSERT_TRUE(client.flush(45s).connected);
  broker.kill();
  ASSERT_TRUE(eventually([&] { return holds(client.status().problem, "refused"); }));

  client.publish_urgent("t/alert", "stale", 50ms);
  for (int i = 0; i < 100; ++i) client.publish("t/n", std::string(1000, 'x'));
  ASSERT_TRUE(eventually([&] { return client.status().expired == 1; }));
  EXPECT_EQ(client.status().queued, 9);
  EXPECT_EQ(client.status().dropped, 91);

  broker.start();
  const Subscriber subscriber(broker.port());
  EXPECT_TRUE(subscriber.sees("t/state", "kept"));
  EXPECT_TRUE(subscriber.sees("t/available", "online"));
  EXPECT_EQ(client.flush(45s).sent, 2 + 2 + 9);
}

TEST(Mqtt, AStalledBrokerHoldsNobodyUpAndGetsTheWill) {
  Mosquitto broker;
  const Subscriber subscriber(broker.port());
  {
    MqttClient client(settings_for(broker));
    ASSERT_TRUE(subscriber.sees("t/available", "online"));
    broker.stall();
    for (int i = 0; i < 20000; ++i) client.publish("t/n", std::string(1000, 'x'));
    EXPECT_GT(client.status().dropped, 10000);
  }
  broker.resume();
  EXPECT_TRUE(subscriber.sees("t/available", "offline"));
}

TEST(Mqtt, CorrectsALateWill) {
  const Mosquitto broker;
  const Subscriber subscriber(broker.port());
  MqttClient client(settings_for(broker));
  client.flush(45s);
  { const MqttClient other(settings_for(broker)); }
  EXPECT_TRUE(eventually([&] {
    return subscriber.payloads("t/available") == Texts{"online", "online", "offline", "online"};
  }));
}

TEST(Mqtt, AMessageTooLargeForTheBrokerBlocksNoOther) {
  const Mosquitto broker("max_packet_size 500");
  const Subscriber subscriber(broker.port());
  MqttClient client(settings_for(broker));
  client.publish("t/n", std::string(1000, 'x'));
  client.publish("t/#", "not a topic");
  client.publish("t/n", "small");
  EXPECT_TRUE(subscriber.sees("t/n", "small"));
  EXPECT_EQ(client.status().dropped, 2);
}

TEST(Mqtt, NamesAWrongPasswordWithoutQuotingIt) {
  const Mosquitto broker("", "p@ss%41:/");
  MqttSettings settings = settings_for(broker);
  settings.broker.user = "user";
  settings.broker.password = "p@ss%41:/";
  EXPECT_TRUE(MqttClient(settings).flush(45s).connected);
  settings.broker.password = "wrong";
  EXPECT_EQ(MqttClient(settings).flush(45s).problem,
            "MQTT broker " + broker.address() + ": it refuses the user or password");
}

TEST(Mqtt, VerifiesTheCertificateAndItsName) {
  const Scratch scratch;
  make_certificate(scratch / "own");
  make_certificate(scratch / "other");
  const Mosquitto broker(
      fmt::format("certfile {0}/own.crt\nkeyfile {0}/own.key\n"
                  "cafile {0}/other.crt\nrequire_certificate true",
                  scratch.path().string()));
  const auto attempt = [&](const std::string& host, const std::string& authority, bool identify) {
    Broker settings = Broker::at(fmt::format("mqtts://{}:{}", host, broker.port()));
    if (!authority.empty()) settings.ca_file = scratch / authority;
    if (identify) settings.cert_file = scratch / "other.crt";
    if (identify) settings.key_file = scratch / "other.key";
    MqttClient client({settings});
    client.publish("t", "1");
    return client.flush(45s);
  };
  EXPECT_EQ(attempt("127.0.0.1", "own.crt", true).sent, 1);
  EXPECT_EQ(attempt("127.0.0.1", "own.crt", false).sent, 0);
  EXPECT_TRUE(holds(attempt("127.0.0.1", "other.crt", true).problem, "verify failed"));
  EXPECT_TRUE(holds(attempt("127.0.0.1", "", true).problem, "verify failed"));
  EXPECT_TRUE(holds(attempt("localhost", "own.crt", true).problem, "host name"));
}

TEST(Mqtt, LeavesTheHostsSignalsAlone) {
  const Mosquitto broker;
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  EXPECT_TRUE(MqttClient(settings_for(broker)).flush(45s).connected);
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

}  // namespace
}  // namespace agelens::testing
