# For programs that read or write records on buffers, or read events from a bus.
agemeta_needs = [core_dep, gst]
agemeta_dep = declare_dependency(
  include_directories: '.',
  dependencies: agemeta_needs,
  link_with: static_library('agemeta',
    'meta/age_meta.cpp', 'meta/event_message.cpp', 'meta/fields.cpp',
    'meta/record_structure.cpp', 'meta/regions.cpp',
    dependencies: agemeta_needs))

analytics = dependency('gstreamer-analytics-1.0', required: false)
elements_needs = [agemeta_dep, analytics]

# For programs that hold the elements themselves: see elements/register.hpp.
elements_dep = declare_dependency(
  dependencies: elements_needs,
  link_with: static_library('elements',
    'host/frame.cpp', 'host/gobject.cpp', 'host/host.cpp', 'host/properties.cpp',
    'host/side_pad.cpp', 'host/timeline.cpp',
    'elements/analyser.cpp', 'elements/composition.cpp', 'elements/estimate.cpp',
    'elements/face_detect.cpp', 'elements/focus.cpp', 'elements/mask_query.cpp',
    'elements/mqtt_output.cpp', 'elements/overlay.cpp', 'elements/publish.cpp',
    'elements/register.cpp', 'meta/analytics.cpp',
    cpp_args: analytics.found() ? '-DAGELENS_ANALYTICS' : [],
    dependencies: elements_needs))

plugin = shared_module('gstagelens', 'plugin.cpp',
  dependencies: elements_dep,
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
build_env.prepend('GST_PLUGIN_PATH', meson.current_build_dir())
