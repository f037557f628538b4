tools_dep = declare_dependency(include_directories: '..', dependencies: [learn_dep, cli11])
