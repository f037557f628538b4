#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/owned.hpp"
#include "record/record.hpp"

// Typed access to the fields of a GstStructure. Lists are flat GstValueArrays, which is what Python
// can read without overrides.

namespace agelens {

using OwnedStructure = Owned<GstStructure, gst_structure_free>;

/// A name, interned. Write one as "track"_key, which interns it once: looking names up for each
/// frame would cost as much as all the rest of reading and writing a record.
enum class Key : GQuark {};

template <size_t kSize>
struct KeyText {
  constexpr KeyText(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize]{};
};

template <KeyText kName>
Key operator""_key() {
  static const Key key{g_quark_from_string(kName.text)};
  return key;
}

OwnedStructure new_structure(Key name);

class FieldWriter {
 public:
  explicit FieldWriter(GstStructure* structure) : structure_(structure) {}

  void set(Key name, int value);
  void set(Key name, int64_t value);
  void set(Key name, uint64_t value);
  void set(Key name, double value);
  /// For our own words: the string must be a literal.
  void set(Key name, const char* word);
  /// Bytes that are not UTF-8 become U+FFFD.
  void set(Key name, const std::string& text);
  void set(Key name, OwnedStructure child);
  void set(Key name, std::span<const float> numbers);
  void set(Key name, const std::vector<uint64_t>& ids);
  void set(Key name, const std::vector<std::string>& texts);
  void set(Key name, std::vector<OwnedStructure> children);
  void set(Key name, const Age& age, bool with_instant);

  void remove(Key name);
  /// Removes the field if there is no value.
  template <class Value>
  void set(Key name, const std::optional<Value>& value) {
    value ? set(name, *value) : remove(name);
  }

 private:
  GstStructure* structure_;
};

/// Trusts nothing: whatever is missing, of another type or not finite throws Error.
class FieldReader {
 public:
  explicit FieldReader(const GstStructure* structure) : structure_(structure) {}

  /// For the owner of a structure that may be changed.
  [[nodiscard]] FieldWriter writer() const {
    return FieldWriter(const_cast<GstStructure*>(structure_));
  }

  [[nodiscard]] bool has(Key name) const;
  [[nodiscard]] int integer(Key name) const;
  [[nodiscard]] int64_t count(Key name) const;
  [[nodiscard]] uint64_t id(Key name) const;
  [[nodiscard]] double number(Key name) const;
  [[nodiscard]] std::optional<double> optional_number(Key name) const;
  /// A number from 0 to `most`.
  [[nodiscard]] float up_to(Key name, float most) const;
  [[nodiscard]] const char* text(Key name) const;
  [[nodiscard]] FieldReader child(Key name) const;
  /// Positions in or near a frame.
  [[nodiscard]] std::vector<float> coordinates(Key name) const;
  /// The same, for a list that must fill `out` exactly.
  void read_coordinates(Key name, std::span<float> out) const;
  [[nodiscard]] std::vector<uint64_t> ids(Key name) const;
  [[nodiscard]] std::vector<std::string> texts(Key name) const;
  [[nodiscard]] std::vector<FieldReader> children(Key name) const;
  [[nodiscard]] std::optional<Age> optional_age(Key name) const;

 private:
  const GstStructure* structure_;
};

}  // namespace agelens
