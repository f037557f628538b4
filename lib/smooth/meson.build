core_sources += files('ager.cpp', 'smoother.cpp')
