core_sources += files('age_reading.cpp', 'estimator.cpp', 'network_model.cpp')
