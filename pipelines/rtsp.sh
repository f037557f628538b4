#!/bin/sh
# rtsp.sh URL: prints the events of one RTSP camera, with the camera's own clock. Ctrl-C ends it.
#
# It stops when the camera does, and a password in the URL shows in the list of processes.
# `agelens watch` reconnects, and reads passwords from files.
# Sound is taken and dropped: left unlinked, it stops rtspsrc if it comes before the first picture.
# The capsfilters are spelt out, since gst-launch can fail to insert them as two streams start at once.
exec gst-launch-1.0 -q -e \
  rtspsrc name=camera location="${1:?usage: rtsp.sh URL}" protocols=tcp latency=200 \
  add-reference-timestamp-meta=true ! capsfilter caps=application/x-rtp,media=video ! decodebin ! \
  queue leaky=downstream max-size-buffers=4 ! \
  agefacedetect source=camera ! agefocus ! ageestimate ! \
  agepublish events-location=- ! fakesink \
  camera. ! capsfilter caps=application/x-rtp,media=audio ! valve drop=true
