# Downloads the small libraries at pinned versions, and installs them, static, in CMAKE_INSTALL_PREFIX.
# scripts/build --fetch-libraries runs this.
cmake_minimum_required(VERSION 3.22)
project(trefoil_libraries LANGUAGES C CXX)
include(ExternalProject)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

set(SOURCES ${PROJECT_BINARY_DIR}/sources CACHE PATH "Where the archives are, or are downloaded to")
set(prefix ${CMAKE_INSTALL_PREFIX})

# library(NAME VERSION URL SHA256 [ExternalProject_Add arguments...])
#
# Nothing is downloaded if SOURCES holds the archive, or the folder NAME-VERSION with the unpacked source.
function(library name version url sha256)
  string(REGEX MATCH "\\.tar\\.[a-z0-9]+$" suffix ${url})
  set(source URL ${url} URL_HASH SHA256=${sha256} DOWNLOAD_DIR ${SOURCES} DOWNLOAD_NAME ${name}-${version}${suffix})
  if(IS_DIRECTORY ${SOURCES}/${name}-${version})
    set(source SOURCE_DIR ${SOURCES}/${name}-${version})
  endif()
  ExternalProject_Add(
    ${name} ${source} ${ARGN}
    CMAKE_ARGS --no-warn-unused-cli -DCMAKE_INSTALL_PREFIX=${prefix} -DCMAKE_PREFIX_PATH=${prefix}
               -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
               -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
               -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_TESTING=OFF
               -DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON)
endfunction()

# headers(NAME VERSION URL SHA256 FOLDER) copies FOLDER of the source to include/.
function(headers name version url sha256 folder)
  get_filename_component(last ${folder} NAME)
  library(${name} ${version} ${url} ${sha256} CONFIGURE_COMMAND ${CMAKE_COMMAND} -E true
          BUILD_COMMAND ${CMAKE_COMMAND} -E true
          INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_directory <SOURCE_DIR>/${folder} ${prefix}/include/${last})
endfunction()

library(fmt 9.1.0 https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
        5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2 CMAKE_ARGS -DFMT_TEST=OFF -DFMT_DOC=OFF)
library(spdlog 1.10.0 https://github.com/gabime/spdlog/archive/refs/tags/v1.10.0.tar.gz
        697f91700237dbae2326b90469be32b876b2b44888302afbc7aceb68bcfe8224 DEPENDS fmt
        CMAKE_ARGS -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF -DCMAKE_UNITY_BUILD=ON)
library(yaml-cpp 0.7.0 https://github.com/jbeder/yaml-cpp/archive/refs/tags/yaml-cpp-0.7.0.tar.gz
        43e6a9fcb146ad871515f0d0873947e5d497a1c9c60c58cb102a97b47208b7c3
        CMAKE_ARGS -DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_TOOLS=OFF "-DCMAKE_CXX_FLAGS=-include cstdint")
library(CLI11 2.1.2 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
        26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb
        CMAKE_ARGS -DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF)
library(json 3.11.2 https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
        d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 CMAKE_ARGS -DJSON_BuildTests=OFF)
library(pugixml 1.13 https://github.com/zeux/pugixml/releases/download/v1.13/pugixml-1.13.tar.gz
        40c0b3914ec131485640fa57e55bf1136446026b41db91c1bef678186a12abbe)
library(eigen 3.4.0 https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
        8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72 CMAKE_ARGS -DEIGEN_BUILD_DOC=OFF)
library(zlib 1.2.13 https://github.com/madler/zlib/archive/refs/tags/v1.2.13.tar.gz
        1525952a0a567581792613a9723333d7f8cc20b87a81f920fb8bc7e3f2251428
        CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} "CFLAGS=-O2 -fPIC"
                          <SOURCE_DIR>/configure --static --prefix=${prefix}
        BUILD_COMMAND make libz.a INSTALL_COMMAND make install)
headers(Random123 1.14.0 https://github.com/DEShawResearch/random123/archive/refs/tags/v1.14.0.tar.gz
        effafd8656b18030b2a5b995cd3650c51a7c45052e6e1c21e48b9fa7a59d926e include/Random123)
headers(boost 1.74.0 https://archives.boost.io/release/1.74.0/source/boost_1_74_0.tar.bz2
        83bfc1507731a0906e387fc28b7ef5417d591429e51e788417fe9ff025e116b1 boost)
