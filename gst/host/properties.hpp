#pragma once

#include <gst/gst.h>

#include <string>
#include <vector>

namespace agelens {

/// Flags for a property that may change at any time, and for one that is read only at the start.
inline constexpr auto kLive = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                       GST_PARAM_MUTABLE_PLAYING);
inline constexpr auto kFixed =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);

struct Property {
  GParamSpec* spec;
  /// For a live string: throws Error if the text cannot be used.
  void (*check)(const std::string& text) = nullptr;
};

/// The values of an element's properties at one time. Copies are independent.
class PropertyValues {
 public:
  explicit PropertyValues(const std::vector<Property>& properties);
  PropertyValues(const PropertyValues& other);
  PropertyValues& operator=(const PropertyValues&) = delete;
  ~PropertyValues();

  [[nodiscard]] const GValue* at(size_t index) const { return &values_.at(index); }
  [[nodiscard]] GValue* at(size_t index) { return &values_.at(index); }

  /// Empty for null.
  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] float number(const char* name) const;
  [[nodiscard]] int whole(const char* name) const;
  [[nodiscard]] bool flag(const char* name) const;
  [[nodiscard]] int choice(const char* name) const;

 private:
  [[nodiscard]] const GValue* find(const char* name) const;

  const std::vector<Property>& properties_;
  std::vector<GValue> values_;
};

/// Empty for null.
std::string text_of(const GValue* value);

}  // namespace agelens
