find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

farframe_component(. PACKAGES libhwy LIBRARIES fmt::fmt TBB::tbb)
