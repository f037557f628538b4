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
  // For these types g_value_init does no more, but slowly. Braces would zero only the first member
  // of each union in it.
  GValue value = GValue();
  value.g_type = type;
  setter(&value, content);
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

// GStreamer 1.26 deprecates names as quarks, in favour of a type that older versions lack.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS

GstStructure* empty_structure(Key name) {
  return gst_structure_new_id_empty(static_cast<GQuark>(name));
}

void give(GstStructure* structure, Key name, GValue value) {
  gst_structure_id_take_value(structure, static_cast<GQuark>(name), &value);
}

const GValue* field(const GstStructure* structure, Key name) {
  return gst_structure_id_get_value(structure, static_cast<GQuark>(name));
}

G_GNUC_END_IGNORE_DEPRECATIONS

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
  require(std::abs(number) < 1e15);  // Sums and differences stay finite too.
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

OwnedStructure new_structure(Key name) {
  return OwnedStructure(empty_structure(name));
}

void FieldWriter::remove(Key name) {
  if (field(structure_, name) == nullptr) return;
  gst_structure_remove_field(structure_, g_quark_to_string(static_cast<GQuark>(name)));
}

void FieldWriter::set(Key name, int value) {
  give(structure_, name, make_value(G_TYPE_INT, g_value_set_int, value));
}
void FieldWriter::set(Key name, int64_t value) {
  give(structure_, name, make_value(G_TYPE_INT64, g_value_set_int64, value));
}
void FieldWriter::set(Key name, uint64_t value) {
  give(structure_, name, value_of(value));
}
void FieldWriter::set(Key name, double value) {
  give(structure_, name, value_of(value));
}
void FieldWriter::set(Key name, const char* word) {
  give(structure_, name, make_value(G_TYPE_STRING, g_value_set_static_string, word));
}
void FieldWriter::set(Key name, const std::string& text) {
  give(structure_, name, value_of(text));
}
void FieldWriter::set(Key name, OwnedStructure child) {
  give(structure_, name, value_of(child));
}
void FieldWriter::set(Key name, std::span<const float> numbers) {
  give(structure_, name, array_of(numbers));
}
void FieldWriter::set(Key name, const std::vector<uint64_t>& ids) {
  give(structure_, name, array_of(ids));
}
void FieldWriter::set(Key name, const std::vector<std::string>& texts) {
  give(structure_, name, array_of(texts));
}
void FieldWriter::set(Key name, std::vector<OwnedStructure> children) {
  give(structure_, name, array_of(children));
}

void FieldWriter::set(Key name, const Age& age, bool with_instant) {
  OwnedStructure child = new_structure("age"_key);
  FieldWriter fields(child.get());
  fields.set("years"_key, age.years);
  fields.set("low"_key, age.low);
  fields.set("high"_key, age.high);
  if (with_instant) fields.set("instant"_key, age.instant);
  fields.set("samples"_key, age.samples);
  if (age.limit) {
    fields.set("p_under"_key, age.limit->p_under);
    fields.set("verdict"_key, name_of(age.limit->verdict));
  }
  set(name, std::move(child));
}

bool FieldReader::has(Key name) const {
  return field(structure_, name) != nullptr;
}
int FieldReader::integer(Key name) const {
  return g_value_get_int(typed(field(structure_, name), G_TYPE_INT));
}
int64_t FieldReader::count(Key name) const {
  return g_value_get_int64(typed(field(structure_, name), G_TYPE_INT64));
}
uint64_t FieldReader::id(Key name) const {
  return as_id(field(structure_, name));
}
double FieldReader::number(Key name) const {
  return as_number(field(structure_, name));
}
std::optional<double> FieldReader::optional_number(Key name) const {
  const GValue* value = field(structure_, name);
  return value != nullptr ? std::optional(as_number(value)) : std::nullopt;
}
float FieldReader::up_to(Key name, float most) const {
  const double value = number(name);
  require(value >= -1e-3 && value <= most + 1e-3);  // Allowing for rounding.
  return std::clamp(static_cast<float>(value), 0.0F, most);
}
const char* FieldReader::text(Key name) const {
  return as_text(field(structure_, name));
}
FieldReader FieldReader::child(Key name) const {
  return as_child(field(structure_, name));
}
std::vector<float> FieldReader::coordinates(Key name) const {
  return as_list<float>(field(structure_, name), as_coordinate);
}
void FieldReader::read_coordinates(Key name, std::span<float> out) const {
  const GValue* list = typed(field(structure_, name), GST_TYPE_ARRAY);
  require(gst_value_array_get_size(list) == out.size());
  for (guint i = 0; i < out.size(); ++i) out[i] = as_coordinate(gst_value_array_get_value(list, i));
}
std::vector<uint64_t> FieldReader::ids(Key name) const {
  return as_list<uint64_t>(field(structure_, name), as_id);
}
std::vector<std::string> FieldReader::texts(Key name) const {
  return as_list<std::string>(field(structure_, name), as_text);
}
std::vector<FieldReader> FieldReader::children(Key name) const {
  return as_list<FieldReader>(field(structure_, name), as_child);
}

std::optional<Age> FieldReader::optional_age(Key name) const {
  if (!has(name)) return std::nullopt;
  const FieldReader fields = child(name);
  Age age{.years = fields.up_to("years"_key, kOldestAccepted),
          .low = fields.integer("low"_key),
          .high = fields.integer("high"_key),
          .samples = fields.integer("samples"_key)};
  require(0 <= age.low && age.low <= age.years && age.years <= age.high &&
          age.high <= kOldestAccepted);
  age.instant =
      fields.has("instant"_key) ? fields.up_to("instant"_key, kOldestAccepted) : age.years;
  if (fields.has("verdict"_key)) {
    age.limit =
        LimitCheck{fields.up_to("p_under"_key, 1), named<Verdict>(fields.text("verdict"_key))};
  }
  return age;
}

}  // namespace agelens
