/* Ages in frames that the program holds itself, with no GStreamer. Here they come from stdin.
 *
 *   cc luma.c -o luma $(pkg-config --cflags --libs agelens)
 *   ffmpeg -v error -i clip.mp4 -s 640x360 -r 10 -f rawvideo -pix_fmt gray - | ./luma 640 360 10
 */
#include <agelens/agelens.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_ages(const AgelensRecord* record) {
  for (size_t i = 0; i < record->face_count; ++i) {
    const AgelensFace* face = record->faces[i];
    if (face->age == NULL) continue;
    printf("%.2f s: track %" PRIu64 " is %.0f (%d-%d)%s\n", record->pts, face->track,
           face->age->years, face->age->low, face->age->high,
           face->verdict == AGELENS_OVER ? "" : ", and may be under 25");
  }
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s WIDTH HEIGHT FPS < GREY_FRAMES\n", argv[0]);
    return 2;
  }
  const int width = atoi(argv[1]);
  const int height = atoi(argv[2]);
  const double fps = atof(argv[3]);

  const AgelensSettings settings = {.size = sizeof settings, .source = "stdin", .age_limit = 25};
  AgelensAnalyser* analyser = agelens_analyser_new(&settings);
  bool failed = analyser == NULL;

  uint8_t* pixels = calloc(width, height);
  const AgelensLuma frame = {.data = pixels, .width = width, .height = height, .stride = width};
  for (int count = 0; !failed && pixels && fread(pixels, width, height, stdin) == (size_t)height;
       ++count) {
    AgelensRecord* record = agelens_analyse_frame(analyser, &frame, count / fps);
    failed = record == NULL;
    if (!failed) print_ages(record);
    agelens_record_free(record);
  }

  if (failed) fprintf(stderr, "%s\n", agelens_error());
  free(pixels);
  agelens_analyser_free(analyser);
  return failed;
}
