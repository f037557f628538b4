#include "host/properties.hpp"

#include <algorithm>

namespace agelens {

PropertyValues::PropertyValues(const std::vector<Property>& properties)
    : properties_(properties), values_(properties.size()) {
  for (size_t i = 0; i < values_.size(); ++i) {
    GParamSpec* spec = properties[i].spec;
    g_param_value_set_default(spec, g_value_init(&values_[i], spec->value_type));
  }
}

PropertyValues::PropertyValues(const PropertyValues& other) : PropertyValues(other.properties_) {
  for (size_t i = 0; i < values_.size(); ++i) g_value_copy(other.at(i), at(i));
}

PropertyValues::~PropertyValues() {
  for (GValue& value : values_) g_value_unset(&value);
}

const GValue* PropertyValues::find(const char* name) const {
  const auto named = [&](const Property& property) {
    return std::string_view(property.spec->name) == name;
  };
  return at(std::ranges::find_if(properties_, named) - properties_.begin());
}

std::string PropertyValues::text(const char* name) const {
  return text_of(find(name));
}

float PropertyValues::number(const char* name) const {
  return static_cast<float>(g_value_get_double(find(name)));
}

int PropertyValues::whole(const char* name) const {
  return static_cast<int>(g_value_get_uint(find(name)));
}

bool PropertyValues::flag(const char* name) const {
  return g_value_get_boolean(find(name));
}

int PropertyValues::choice(const char* name) const {
  return g_value_get_enum(find(name));
}

std::string text_of(const GValue* value) {
  const char* text = g_value_get_string(value);
  return text != nullptr ? text : "";
}

}  // namespace agelens
