# `make deb`: a Debian package for each component.
set(CPACK_GENERATOR DEB)
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The proflens maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fast analyzer of sampled CPU profiles")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME proflens)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "libcurl4 | libcurl3-gnutls")  # loaded only for a URL
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS
    "graphviz, less, libdebuginfod1, linux-perf, proflens-fleet, xdg-utils")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION [[
Reads perf.data, pprof, JFR, Firefox, Chrome and OpenTelemetry profiles, folded
stacks, OProfile listings and kernel histograms. Prints the reports of perf and
pprof, annotates code, draws flame graphs and compares profiles.]])

set(CPACK_DEBIAN_FLEET_PACKAGE_NAME proflens-fleet)
set(CPACK_DEBIAN_FLEET_PACKAGE_DEPENDS "proflens (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_FLEET_DESCRIPTION [[
This package adds `proflens fleet`, which keeps many profiles in a Parquet
store and queries them with SQL. It has a private copy of DuckDB.]])

include(CPack)
