# The target `package`: a .deb of what Install.cmake lists. It needs dpkg-dev and file.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "fakefleet maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator for GPU clusters on Kubernetes")
set(CPACK_PACKAGE_DESCRIPTION [[
fakefleet schedules real manifests or job traces in virtual time, on nodes with
fake GPUs and RDMA NICs, as kube-scheduler does or under other policies, and
keeps what happened in SQLite. It tells which policy suits a set of jobs, how
many nodes they need, or why a pod is Pending, without touching the cluster.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build(-[^/]*)?/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.85)")  # It is loaded on first use, so dpkg-shlibdeps misses it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS sqlite3)

include(CPack)
