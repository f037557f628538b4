#!/bin/sh
# webcam.sh [DEVICE]: shows the picture with boxes and ages, and prints the events. Ctrl-C ends it.
#
# decodebin takes raw and MJPEG webcams alike. The leaky queue drops frames rather than fall behind.
# SOURCE and SINK replace the two ends, as in SOURCE=libcamerasrc or SINK=fakesink.
# shellcheck disable=SC2086
exec gst-launch-1.0 -q -e \
  ${SOURCE:-v4l2src device=${1:-/dev/video0}} ! decodebin ! \
  queue leaky=downstream max-size-buffers=2 ! \
  agefacedetect source=webcam ! agefocus ! ageestimate ! agepublish events-location=- ! \
  ageoverlay ! videoconvert ! ${SINK:-autovideosink sync=false}
