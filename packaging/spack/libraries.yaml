# The libraries that clusters seldom have as modules. scripts/slurm/build installs them as a Spack environment.
spack:
  specs: [boost, cli11, fmt, nlohmann-json, pugixml, random123, spdlog, yaml-cpp, zlib]
  concretizer:
    unify: true
  view: view
