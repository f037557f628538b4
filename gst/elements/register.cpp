#include "elements/register.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "elements/types.hpp"
#include "meta/age_meta.hpp"

namespace agelens {

gboolean init_plugin(GstPlugin* plugin) try {
  register_age_meta();
  // Never destroyed: a pipeline may still be running when its process exits.
  static const auto* const types = new std::array{face_detect_type(), focus_type(), estimate_type(),
                                                  publish_type(), overlay_type()};
  return std::ranges::all_of(
      *types, [&](const ElementType& type) { return register_element(plugin, type); });
} catch (const std::exception&) {
  return FALSE;
}

void register_elements() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (!gst_plugin_register_static(GST_VERSION_MAJOR, GST_VERSION_MINOR, "agelens-linked",
                                    "The agelens elements, linked into this program", init_plugin,
                                    AGELENS_VERSION, "MIT/X11", "agelens", "agelens", "agelens")) {
      throw Error("cannot register the agelens elements");
    }
  });
}

}  // namespace agelens
