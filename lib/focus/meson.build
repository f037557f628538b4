core_sources += files('focus_model.cpp')
