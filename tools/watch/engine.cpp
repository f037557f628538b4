#include "watch/engine.hpp"

#include <sys/resource.h>

#include "focus/focus_model.hpp"
#include "smooth/ager.hpp"
#include "track/follower.hpp"
#include "video/decoding.hpp"
#include "watch/camera/pipeline.hpp"

namespace agelens::watch {

Engine::Engine(const Config& config) {
  // The usual 1,024 descriptors would do for about a hundred cameras.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  start_gstreamer(false);
  models_ = {std::make_shared<Follower>(), FocusModel::load("default")};
  for (const CameraConfig& camera : config.cameras) {
    models_.push_back(AgeModel::load(camera.model));
    const CameraPipeline can_be_built(camera, "");
  }
  // Loading the decoders takes longer than a frame may wait.
  const Owned<GstPlugin, gst_object_unref> decoders(gst_plugin_load_by_name("libav"));
}

}  // namespace agelens::watch
