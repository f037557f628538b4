core_sources += files('network.cpp', 'runner.cpp')
core_needs += [cpp.find_library('dnnl'), dependency('openmp')]
learn_sources += files('reference.cpp')
