#include "elements/register.hpp"

#include <mutex>

#include "base/error.hpp"
#include "meta/age_meta.hpp"

namespace agelens {

gboolean init_plugin(GstPlugin* /*plugin*/) {
  register_age_meta();
  return TRUE;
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
