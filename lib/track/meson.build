core_sources += files('appearance.cpp', 'follower.cpp', 'searcher.cpp', 'tracker.cpp')
