// agelens-time PIPELINE...: runs a gst-launch description to its end, and prints as JSON the CPU
// time that each agelens element spent on each frame, and the process's totals. bench.py drives it.
#include <gst/gst.h>
#include <sys/resource.h>

#include <cstdio>
#include <ctime>
#include <list>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace {

double thread_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

struct Stopwatch {
  std::string element;
  double entered = 0;
  std::vector<double> frames;
};

GstPadProbeReturn on_enter(GstPad* /*pad*/, GstPadProbeInfo* /*info*/, gpointer data) {
  static_cast<Stopwatch*>(data)->entered = thread_milliseconds();
  return GST_PAD_PROBE_OK;
}

GstPadProbeReturn on_leave(GstPad* /*pad*/, GstPadProbeInfo* /*info*/, gpointer data) {
  auto* watch = static_cast<Stopwatch*>(data);
  watch->frames.push_back(thread_milliseconds() - watch->entered);
  return GST_PAD_PROBE_OK;
}

void attach(const GValue* item, gpointer data) {
  auto* element = GST_ELEMENT(g_value_get_object(item));
  const std::string name = GST_OBJECT_NAME(gst_element_get_factory(element));
  if (!name.starts_with("age") && name != "facedetect") return;
  Stopwatch& watch = static_cast<std::list<Stopwatch>*>(data)->emplace_back(Stopwatch{name});
  gst_pad_add_probe(GST_PAD(element->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, on_enter, &watch,
                    nullptr);
  gst_pad_add_probe(GST_PAD(element->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER, on_leave, &watch,
                    nullptr);
}

int fail(const GError* error) {
  std::fprintf(stderr, "agelens-time: %s\n", error->message);
  return 1;
}

int run(int argc, char** argv) {
  gst_init(&argc, &argv);
  GError* error = nullptr;
  GstElement* pipeline = gst_parse_launchv(const_cast<const char**>(argv + 1), &error);
  if (error != nullptr) return fail(error);
  std::list<Stopwatch> watches;
  GstIterator* elements = gst_bin_iterate_elements(GST_BIN(pipeline));
  gst_iterator_foreach(elements, attach, &watches);
  gst_iterator_free(elements);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstMessage* end =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(end, &error, nullptr);
    return fail(error);
  }
  gst_message_unref(end);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  nlohmann::json result = {{"cpu_ms", 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC},
                           {"peak_mb", static_cast<double>(usage.ru_maxrss) / 1024},
                           {"elements", nlohmann::json::array()}};
  for (const Stopwatch& watch : watches) {
    result["elements"].push_back({{"name", watch.element}, {"frames_ms", watch.frames}});
  }
  std::puts(result.dump().c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "agelens-time: %s\n", error.what());
    return 1;
  }
}
