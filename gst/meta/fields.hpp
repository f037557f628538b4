#pragma once

#include <gst/gst.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "record/record.hpp"

// Typed access to the fields of a GstStructure. Lists are flat GstValueArrays, which is what Python
// can read without overrides.

namespace agelens {

template <auto kFree>
struct Freer {
  template <class Object>
  void operator()(Object* object) const {
    kFree(object);
  }
};
/// Owns a C object that `kFree` releases.
template <class Object, auto kFree>
using Owned = std::unique_ptr<Object, Freer<kFree>>;
using OwnedStructure = Owned<GstStructure, gst_structure_free>;

class FieldWriter {
 public:
  explicit FieldWriter(GstStructure* structure) : structure_(structure) {}

  void set(const char* name, int value);
  void set(const char* name, int64_t value);
  void set(const char* name, uint64_t value);
  void set(const char* name, double value);
  /// For our own words: the string must be a literal.
  void set(const char* name, const char* word);
  /// Bytes that are not UTF-8 become U+FFFD.
  void set(const char* name, const std::string& text);
  void set(const char* name, OwnedStructure child);
  void set(const char* name, std::span<const float> numbers);
  void set(const char* name, const std::vector<uint64_t>& ids);
  void set(const char* name, const std::vector<std::string>& texts);
  void set(const char* name, std::vector<OwnedStructure> children);
  void set(const char* name, const Age& age, bool with_instant);

  /// Removes the field if there is no value.
  template <class Value>
  void set(const char* name, const std::optional<Value>& value) {
    value ? set(name, *value) : gst_structure_remove_field(structure_, name);
  }

 private:
  GstStructure* structure_;
};

/// Trusts nothing: whatever is missing, of another type or not finite throws Error.
class FieldReader {
 public:
  explicit FieldReader(const GstStructure* structure) : structure_(structure) {}

  [[nodiscard]] bool has(const char* name) const;
  [[nodiscard]] int integer(const char* name) const;
  [[nodiscard]] int64_t count(const char* name) const;
  [[nodiscard]] uint64_t id(const char* name) const;
  [[nodiscard]] double number(const char* name) const;
  [[nodiscard]] std::optional<double> optional_number(const char* name) const;
  /// A number from 0 to `most`.
  [[nodiscard]] float up_to(const char* name, float most) const;
  [[nodiscard]] const char* text(const char* name) const;
  [[nodiscard]] FieldReader child(const char* name) const;
  /// Positions in or near a frame.
  [[nodiscard]] std::vector<float> coordinates(const char* name) const;
  [[nodiscard]] std::vector<uint64_t> ids(const char* name) const;
  [[nodiscard]] std::vector<std::string> texts(const char* name) const;
  [[nodiscard]] std::vector<FieldReader> children(const char* name) const;
  [[nodiscard]] std::optional<Age> optional_age(const char* name) const;

 private:
  const GstStructure* structure_;
};

}  // namespace agelens
