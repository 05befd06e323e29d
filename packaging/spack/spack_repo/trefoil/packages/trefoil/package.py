from pathlib import Path

from spack.package import *
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Trefoil(CMakePackage, CudaPackage):
    """Generates lattice QCD ensembles with twisted-clover quarks by Hybrid Monte Carlo on GPUs."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("mpi", default=True, description="Run on many ranks")
    variant("nccl", default=True, when="+cuda", description="Halos and sums between nodes by NCCL")
    variant("lime", default=False, description="Frame LIME records with c-lime")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("googletest", type="test")

    depends_on("boost@1.74:", type="build")
    depends_on("cli11@2.1:")
    depends_on("eigen@3.4:", type="build")
    depends_on("fmt@8:")
    depends_on("hdf5@1.10.7: ~mpi")
    depends_on("nlohmann-json")
    depends_on("pugixml")
    depends_on("random123@1.14:")
    depends_on("spdlog")
    depends_on("yaml-cpp@0.7:")
    depends_on("zlib-api")
    depends_on("c-lime", when="+lime")
    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl@2.14:", when="+nccl", type=("build", "link", "run"))
    depends_on("mpi", when="+mpi")

    conflicts("%gcc@:10", msg="trefoil is written in C++20")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, such as cuda_arch=80 for the A100")
    conflicts("^ucx~thread_multiple", msg="Open MPI drops a UCX without threads, and with it InfiniBand")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define_from_variant("TREFOIL_CUDA", "cuda"),
            self.define_from_variant("TREFOIL_MPI", "mpi"),
            self.define("TREFOIL_NCCL", self.spec.satisfies("+nccl")),
            self.define_from_variant("TREFOIL_CLIME", "lime"),
            self.define("TREFOIL_TESTS", self.run_tests),
            self.define("TREFOIL_CPU_FLAGS", ""),  # Spack's target sets the instruction set
            self.define("CMAKE_UNITY_BUILD", True),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", self.spec.variants["cuda_arch"].value))
        return arguments
