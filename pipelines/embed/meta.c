/* Runs the elements on a file, and reads their results from each buffer.
 *
 *   cc meta.c -o meta $(pkg-config --cflags --libs agelens-gst)
 *   ./meta clip.mp4
 */
#include <agelens/gst.h>
#include <inttypes.h>
#include <stdio.h>

/* Runs on the streaming thread, and holds up the video while it does. */
static void on_frame(GstElement* sink G_GNUC_UNUSED, GstBuffer* buffer, GstPad* pad G_GNUC_UNUSED,
                     void* data G_GNUC_UNUSED) {
  AgelensRecord* record = agelens_record_from_buffer(buffer);
  for (size_t i = 0; record != NULL && i < record->face_count; ++i) {
    const AgelensFace* face = record->faces[i];
    if (face->age == NULL) continue;
    printf("%.2f s: track %" PRIu64 " is %.0f (%d-%d)\n", record->pts, face->track,
           face->age->years, face->age->low, face->age->high);
  }
  agelens_record_free(record);
}

static void play(GstElement* pipeline, const char* path, GError** error) {
  GstElement* file = gst_bin_get_by_name(GST_BIN(pipeline), "file");
  GstElement* sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  GstBus* bus = gst_element_get_bus(pipeline);
  g_object_set(file, "location", path, NULL);
  g_signal_connect(sink, "handoff", G_CALLBACK(on_frame), NULL);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstMessage* end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, error, NULL);
  gst_element_set_state(pipeline, GST_STATE_NULL);

  gst_message_unref(end);
  gst_object_unref(bus);
  gst_object_unref(sink);
  gst_object_unref(file);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 2) {
    fprintf(stderr, "usage: %s VIDEO\n", argv[0]);
    return 2;
  }
  GError* error = NULL;
  GstElement* pipeline = gst_parse_launch(
      "filesrc name=file ! decodebin ! videoconvert ! videoflip video-direction=auto"
      " ! agefacedetect ! agefocus ! ageestimate ! fakesink name=sink signal-handoffs=true",
      &error);
  if (error == NULL) play(pipeline, argv[1], &error);
  if (pipeline != NULL) gst_object_unref(pipeline);
  if (error == NULL) return 0;
  fprintf(stderr, "%s\n", error->message);
  g_error_free(error);
  return 1;
}
