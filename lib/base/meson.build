core_sources += files('atomic_file.cpp')
