/* Finds and follows faces in frames that the caller holds, and gives each an age with a 90%
 * interval. Needs no GStreamer. pkg-config: agelens.
 *
 * Threads: an analyser is for one thread at a time, and may move between threads. Different
 * analysers run side by side, and share their models. A record never changes. All work is done on
 * the calling thread; the locale, the environment and thread pools are left as they are.
 *
 * Ownership: the caller frees what it gets from a function that returns a pointer to non-const.
 * Nothing that the caller passes in is kept after the call.
 *
 * Errors: a function that fails returns NULL, and agelens_error() says why.
 *
 * Later releases may add members at the end of any struct. */
#ifndef AGELENS_AGELENS_H
#define AGELENS_AGELENS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum AgelensVerdict {
  AGELENS_UNSURE, /* Also with no age limit, and with no age. */
  AGELENS_UNDER,
  AGELENS_OVER
} AgelensVerdict;

typedef struct AgelensAge {
  float years;
  int low, high; /* Both included; they hold the true age nine times in ten. */
  float instant; /* The latest single reading. */
  int samples;
  float p_under; /* The chance of being under the age limit; NaN without one. */
} AgelensAge;

typedef struct AgelensFace {
  uint64_t track;            /* From 1. In a photo, the face's number. */
  float x, y, width, height; /* Pixels, inside the frame. */
  float confidence;          /* 0 to 1. */
  float landmarks[5][2];     /* x and y of the eyes, the nose and the mouth's corners. */
  float focus;               /* 0 to 100; NaN if not measured. */
  float quality;             /* 0 to 1; NaN if not measured. */
  AgelensVerdict verdict;
  const AgelensAge* age;    /* NULL until a frame was good enough to read. */
  const char* const* zones; /* Ends with NULL. */
} AgelensFace;

/* All that is known of one frame. It owns everything that it points to. */
typedef struct AgelensRecord {
  const char* source;
  int64_t frame; /* From 0. */
  double pts;    /* Seconds of stream time; NaN if unknown. */
  double utc;    /* Seconds since 1970; NaN if unknown. */
  int width, height;
  size_t face_count;
  const AgelensFace* const* faces;
  size_t live_count;
  const uint64_t* live; /* Tracks that have not ended: those in `faces`, and those briefly lost. */
} AgelensRecord;

/* Zero or NULL in any member but `size` means its default. */
typedef struct AgelensSettings {
  size_t size;          /* sizeof(AgelensSettings) */
  const char* source;   /* The name in records. Analysers of one name never share a track id. */
  const char* model;    /* The age model: a shipped name or a path. */
  const char* detector; /* Likewise. */
  float threshold;      /* The confidence that a face needs, up to 1. */
  float min_size;       /* The smallest face, in pixels. */
  float age_limit;      /* Years; sets `verdict` and `p_under`. */
  bool every_frame;     /* Search and age every frame, and not only where that adds information. */
} AgelensSettings;

/* An upright 8-bit grey picture with square pixels, such as the Y plane of I420 or NV12. */
typedef struct AgelensLuma {
  const uint8_t* data; /* The top left pixel. */
  int width, height;   /* 1 to 16384. */
  ptrdiff_t stride;    /* Bytes from a row to the next. */
  bool limited_range;  /* Black is 16 and white 235, as in most video. */
} AgelensLuma;

typedef struct AgelensAnalyser AgelensAnalyser;

const char* agelens_version(void);

/* The cause of this thread's latest failure. Valid until its next one. */
const char* agelens_error(void);

/* An analyser for one stream. `settings` may be NULL. */
AgelensAnalyser* agelens_analyser_new(const AgelensSettings* settings);
void agelens_analyser_free(AgelensAnalyser* analyser);

/* The stream's next frame, shown at `seconds`. A step back in time or another size ends all tracks.
 */
AgelensRecord* agelens_analyse_frame(AgelensAnalyser* analyser, const AgelensLuma* frame,
                                     double seconds);

/* Ends all tracks. Call it after a seek or a reconnection. */
void agelens_analyser_reset(AgelensAnalyser* analyser);

/* A picture on its own. The stream's tracks are not touched. */
AgelensRecord* agelens_analyse_photo(AgelensAnalyser* analyser, const AgelensLuma* photo);

/* The frame record as one line of JSON, which lives as long as `record`. */
const char* agelens_record_json(const AgelensRecord* record);

/* Like agelens_analyser_free, it accepts NULL. */
void agelens_record_free(AgelensRecord* record);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
