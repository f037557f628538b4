#!/usr/bin/env bash
# installed.sh BUILD PREFIX LIBDIR: installs into a scratch folder, and there uses the product and
# builds the examples as a user would.
set -euxo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
meson install -C "$1" --no-rebuild --quiet --destdir "$scratch"
prefix=$scratch$2
lib=$prefix/$3
examples=$prefix/share/agelens/pipelines/embed
cd "$scratch"
unset "${!AGELENS_@}" "${!GST_PLUGIN_@}" LD_LIBRARY_PATH

ffmpeg -v error -t 1 -i /usr/share/forensics-samples/original-files/movie2/movie-hello.mp4 -an \
  -vf fps=10,crop=256:192:114:82 clip.mp4
ffmpeg -v error -i clip.mp4 -f rawvideo -pix_fmt gray clip.grey
gives_an_age() { "$@" >said && grep -Eq '^0.90 s: track [0-9]+ is [0-9]+ \([0-9]+-[0-9]+\)' said; }

# The command needs no variable under any prefix.
env -i HOME="$HOME" "$prefix/bin/agelens" annotate clip.mp4 --events - | grep '"type":"end".*"years"'

# The libraries export the API alone, and only one of them needs GStreamer.
exported=$(nm -DC --defined-only -j "$lib/libagelens.so.0" "$lib/libagelens-gst.so.0")
test "$(grep -Evc '^(agelens_[a-z_]+@@AGELENS_0|AGELENS_0|)$' <<<"$exported")" = 0
test "$(ldd "$lib/libagelens.so.0" | grep -Ec 'libgst|libglib')" = 0

# These stand for the system's search paths, which a real prefix is on.
export PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib
export GST_PLUGIN_PATH=$lib/gstreamer-1.0 GST_REGISTRY=$scratch/registry
cp "$HOME"/.cache/gstreamer-1.0/registry.*.bin "$GST_REGISTRY" || true # Saves scanning all plugins.
sed -i "s|^prefix=.*|prefix=$prefix|" "$lib"/pkgconfig/agelens*.pc
compile() {
  read -ra flags <<<"$(pkg-config --cflags --libs "$2")"
  cc -std=c99 -Wall -Wextra -Werror "$examples/$1.c" -o "$1" "${flags[@]}"
}
compile luma agelens
compile meta agelens-gst

gives_an_age ./luma 256 192 10 <clip.grey
gives_an_age "$examples/luma.py" 256 192 10 <clip.grey
gives_an_age ./meta clip.mp4
gives_an_age "$examples/meta.py" clip.mp4
grep '^end: track' said
