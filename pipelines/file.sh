#!/bin/sh
# file.sh VIDEO: prints a line of JSON when a track begins, changes and ends.
#
# The file comes in on stdin because gst-launch would read quotes or ! in its name as syntax.
# videoflip turns phone video upright, and videoconvert passes ordinary formats through untouched.
exec gst-launch-1.0 -q \
  filesrc location=/dev/stdin ! decodebin ! videoconvert ! videoflip video-direction=auto ! \
  agefacedetect source=file ! agefocus ! ageestimate ! \
  agepublish events-location=- ! fakesink <"${1:?usage: file.sh VIDEO}"
