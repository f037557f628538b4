core_sources += files('five_point.cpp')
