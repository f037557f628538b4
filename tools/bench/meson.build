alias_target('bench',
  executable('agelens-time', 'time_pipeline.cpp', dependencies: [gst, json], build_by_default: false),
  executable('agelens-time-networks', 'time_networks.cpp', dependencies: core_dep, build_by_default: false))
