#include "meta/fields.hpp"

#include <cmath>

#include "base/error.hpp"
#include "image/luma.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

constexpr float kOldestAccepted = 200;

template <class Setter, class Content>
GValue make_value(GType type, Setter setter, Content content) {
  GValue value = G_VALUE_INIT;
  setter(g_value_init(&value, type), content);
  return value;
}

GValue value_of(double number) {
  return make_value(G_TYPE_DOUBLE, g_value_set_double, number);
}
GValue value_of(uint64_t id) {
  return make_value(G_TYPE_UINT64, g_value_set_uint64, id);
}
GValue value_of(const std::string& text) {
  return make_value(G_TYPE_STRING, g_value_take_string,
                    g_utf8_make_valid(text.data(), std::ssize(text)));
}
GValue value_of(OwnedStructure& child) {
  return make_value(GST_TYPE_STRUCTURE, g_value_take_boxed, child.release());
}

template <class Items>
GValue array_of(Items& items) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, items.size());
  for (auto& item : items) {
    GValue value = value_of(item);
    gst_value_array_append_and_take_value(&array, &value);
  }
  return array;
}

void give(GstStructure* structure, const char* name, GValue value) {
  gst_structure_take_value(structure, name, &value);
}

void require(bool condition) {
  if (!condition) throw Error("a field is missing or malformed");
}

const GValue* typed(const GValue* value, GType type) {
  require(value != nullptr && G_VALUE_TYPE(value) == type);
  return value;
}

double as_number(const GValue* value) {
  // Whoever edits a box is likely to write whole numbers.
  if (value != nullptr && G_VALUE_TYPE(value) == G_TYPE_INT) return g_value_get_int(value);
  const double number = g_value_get_double(typed(value, G_TYPE_DOUBLE));
  require(std::isfinite(number));
  return number;
}

float as_coordinate(const GValue* value) {
  const double number = as_number(value);
  require(std::abs(number) <= 8 * kMaxSide);
  return static_cast<float>(number);
}

uint64_t as_id(const GValue* value) {
  return g_value_get_uint64(typed(value, G_TYPE_UINT64));
}

const char* as_text(const GValue* value) {
  const char* text = g_value_get_string(typed(value, G_TYPE_STRING));
  require(text != nullptr);
  return text;
}

FieldReader as_child(const GValue* value) {
  const GstStructure* child = gst_value_get_structure(typed(value, GST_TYPE_STRUCTURE));
  require(child != nullptr);
  return FieldReader(child);
}

template <class Item, class Converter>
std::vector<Item> as_list(const GValue* value, Converter convert) {
  const guint size = gst_value_array_get_size(typed(value, GST_TYPE_ARRAY));
  std::vector<Item> items;
  items.reserve(size);
  for (guint i = 0; i < size; ++i) items.emplace_back(convert(gst_value_array_get_value(value, i)));
  return items;
}

}  // namespace

void FieldWriter::set(const char* name, int value) {
  give(structure_, name, make_value(G_TYPE_INT, g_value_set_int, value));
}
void FieldWriter::set(const char* name, int64_t value) {
  give(structure_, name, make_value(G_TYPE_INT64, g_value_set_int64, value));
}
void FieldWriter::set(const char* name, uint64_t value) {
  give(structure_, name, value_of(value));
}
void FieldWriter::set(const char* name, double value) {
  give(structure_, name, value_of(value));
}
void FieldWriter::set(const char* name, const char* word) {
  give(structure_, name, make_value(G_TYPE_STRING, g_value_set_static_string, word));
}
void FieldWriter::set(const char* name, const std::string& text) {
  give(structure_, name, value_of(text));
}
void FieldWriter::set(const char* name, OwnedStructure child) {
  give(structure_, name, value_of(child));
}
void FieldWriter::set(const char* name, std::span<const float> numbers) {
  give(structure_, name, array_of(numbers));
}
void FieldWriter::set(const char* name, const std::vector<uint64_t>& ids) {
  give(structure_, name, array_of(ids));
}
void FieldWriter::set(const char* name, const std::vector<std::string>& texts) {
  give(structure_, name, array_of(texts));
}
void FieldWriter::set(const char* name, std::vector<OwnedStructure> children) {
  give(structure_, name, array_of(children));
}

void FieldWriter::set(const char* name, const Age& age, bool with_instant) {
  OwnedStructure child(gst_structure_new_empty("age"));
  FieldWriter fields(child.get());
  fields.set("years", age.years);
  fields.set("low", age.low);
  fields.set("high", age.high);
  if (with_instant) fields.set("instant", age.instant);
  fields.set("samples", age.samples);
  if (age.limit) {
    fields.set("p_under", age.limit->p_under);
    fields.set("verdict", name_of(age.limit->verdict));
  }
  set(name, std::move(child));
}

bool FieldReader::has(const char* name) const {
  return gst_structure_has_field(structure_, name);
}
int FieldReader::integer(const char* name) const {
  return g_value_get_int(typed(gst_structure_get_value(structure_, name), G_TYPE_INT));
}
int64_t FieldReader::count(const char* name) const {
  return g_value_get_int64(typed(gst_structure_get_value(structure_, name), G_TYPE_INT64));
}
uint64_t FieldReader::id(const char* name) const {
  return as_id(gst_structure_get_value(structure_, name));
}
double FieldReader::number(const char* name) const {
  return as_number(gst_structure_get_value(structure_, name));
}
std::optional<double> FieldReader::optional_number(const char* name) const {
  const GValue* value = gst_structure_get_value(structure_, name);
  return value != nullptr ? std::optional(as_number(value)) : std::nullopt;
}
float FieldReader::up_to(const char* name, float most) const {
  const double value = number(name);
  require(value >= -1e-3 && value <= most + 1e-3);  // Allowing for rounding.
  return static_cast<float>(value);
}
const char* FieldReader::text(const char* name) const {
  return as_text(gst_structure_get_value(structure_, name));
}
FieldReader FieldReader::child(const char* name) const {
  return as_child(gst_structure_get_value(structure_, name));
}
std::vector<float> FieldReader::coordinates(const char* name) const {
  return as_list<float>(gst_structure_get_value(structure_, name), as_coordinate);
}
std::vector<uint64_t> FieldReader::ids(const char* name) const {
  return as_list<uint64_t>(gst_structure_get_value(structure_, name), as_id);
}
std::vector<std::string> FieldReader::texts(const char* name) const {
  return as_list<std::string>(gst_structure_get_value(structure_, name), as_text);
}
std::vector<FieldReader> FieldReader::children(const char* name) const {
  return as_list<FieldReader>(gst_structure_get_value(structure_, name), as_child);
}

std::optional<Age> FieldReader::optional_age(const char* name) const {
  if (!has(name)) return std::nullopt;
  const FieldReader fields = child(name);
  Age age{.years = fields.up_to("years", kOldestAccepted),
          .low = fields.integer("low"),
          .high = fields.integer("high"),
          .samples = fields.integer("samples")};
  age.instant = fields.has("instant") ? fields.up_to("instant", kOldestAccepted) : age.years;
  if (fields.has("verdict")) {
    age.limit = LimitCheck{fields.up_to("p_under", 1), named<Verdict>(fields.text("verdict"))};
  }
  return age;
}

}  // namespace agelens
